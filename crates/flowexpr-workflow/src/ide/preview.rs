//! Evaluates a source on a context while both are being typed, as the playground does.

use std::ops::Range;

use flowexpr::{
    Context, Data, Diagnostic, Dialect, Engine, Error, Explanation, Mode, Program, Secrets,
    ToValue, Type, Value,
};

use crate::document::{Document, Format, Node, Options, ReadError, write};

/// One run of a source on a context, both given as text. Each diagnostic's span counts bytes of the text that it is in.
///
/// ```
/// use flowexpr::{Dialect, Engine, Mode, Secrets};
/// use flowexpr_workflow::internals::Preview;
///
/// let (engine, template) = (Engine::new(Dialect::Flow), "to: '{{ user.nmae }}'");
/// let preview = Preview::new(&engine, Mode::Template, template, "user: {name: ada}", &Secrets::default());
/// assert_eq!(&template[preview.in_source[0].span.clone()], "nmae");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Preview {
    /// The source's errors, whether of compiling or of running, and then its warnings.
    pub in_source: Vec<Diagnostic>,
    /// Why the context cannot be read.
    pub in_context: Option<Diagnostic>,
    /// The run, if the source compiles and the context can be read.
    pub run: Option<PreviewRun>,
}

/// The run in a [`Preview`].
#[derive(Clone, Debug)]
pub struct PreviewRun {
    /// Unless the run failed, its result as indented text and the name of its type. Nothing in it is masked.
    pub result: Option<(String, String)>,
    /// How it went, and the fuel burned.
    pub explanation: Explanation,
}

impl Preview {
    /// Compiles, runs and explains `source`. A template is YAML or JSON text, as is the context. In a dialect whose
    /// programs are JSON, the source is JSON text. Any other source is taken as it is.
    pub fn new(
        engine: &Engine,
        mode: Mode,
        source: &str,
        context: &str,
        secrets: &Secrets,
    ) -> Self {
        let context = Self::context(context);
        let mut preview = Self {
            in_context: context.as_ref().err().map(|fault| (**fault).clone()),
            ..Self::default()
        };
        let typed = match TypedSource::read(source, engine.dialect(), mode) {
            Ok(typed) => typed,
            Err(error) => {
                return Self {
                    in_source: vec![error.diagnostic(source)],
                    ..preview
                };
            }
        };
        let program = match &context {
            Ok(context) => engine.compile_for(mode, typed.value(), context),
            Err(_) => engine.compile(mode, typed.value()),
        };
        let mut error = program.as_ref().err().cloned();
        if let (Ok(program), Ok(context)) = (&program, &context) {
            let explanation = program.explain(context, secrets);
            let shown = |result| {
                Ok((
                    typed.print(result, engine.dialect(), mode)?,
                    type_name(result),
                ))
            };
            let result = explanation.result().map_err(Error::clone).and_then(shown);
            error = result.as_ref().err().cloned();
            preview.run = Some(PreviewRun {
                result: result.ok(),
                explanation,
            });
        }
        let errors = || error.iter().flat_map(Error::all).map(Error::diagnostic);
        let mut misspellings = match (&program, &context) {
            (Ok(_), Ok(context)) => {
                engine.misspellings(mode, typed.value(), context.as_data().to_value())
            }
            _ => Vec::new(),
        };
        misspellings.retain(|name| !errors().any(|error| overlap(error, name)));
        let faults = errors()
            .chain(program.iter().flat_map(Program::warnings))
            .chain(&misspellings);
        Self {
            in_source: faults.map(|fault| typed.locate(fault)).collect(),
            ..preview
        }
    }

    /// As [`Engine::lint`], for a source that is given as in [`new`](Self::new).
    pub fn lint(engine: &Engine, mode: Mode, source: &str, sample: Value<'_>) -> Vec<Diagnostic> {
        match TypedSource::read(source, engine.dialect(), mode) {
            Ok(typed) => engine
                .lint(mode, typed.value(), sample)
                .iter()
                .map(|fault| typed.locate(fault))
                .collect(),
            Err(error) => vec![error.diagnostic(source)],
        }
    }

    /// Reads a context from YAML or JSON. An empty text has no roots.
    pub fn context(text: &str) -> Result<Context, Box<Diagnostic>> {
        let (document, data) = parse_either(text).map_err(|error| error.diagnostic(text))?;
        if data == Data::Null {
            return Ok(Context::new());
        }
        Context::try_from(data).map_err(|error| {
            document
                .locate_at(document.root(), error.diagnostic().clone())
                .into()
        })
    }
}

/// The type of a result, as a type expression.
fn type_name(value: &Data) -> String {
    // As a sample, null would stand for anything.
    if *value == Data::Null {
        "null".into()
    } else {
        Type::of_sample(value.to_value()).to_string()
    }
}

fn parse(text: &str, format: Format) -> Result<(Document, Data), ReadError> {
    let document = Document::parse(text, Options::new(format))?;
    document.to_data().map(|data| (document, data))
}

/// Reads JSON or YAML. Both may start with a bracket, so what is not JSON gets a second try.
fn parse_either(text: &str) -> Result<(Document, Data), ReadError> {
    if Format::of_text(text) == Format::Yaml {
        return parse(text, Format::Yaml);
    }
    parse(text, Format::Json).or_else(|as_json| {
        // A text that starts with a quoted name was meant as JSON, so JSON's error is the one that helps.
        let after_brackets =
            text.trim_start_matches(|c: char| c.is_whitespace() || c == '{' || c == '[');
        parse(text, Format::Yaml).map_err(|as_yaml| {
            if after_brackets.starts_with('"') {
                as_json
            } else {
                as_yaml
            }
        })
    })
}

/// Whether two diagnostics are about the same place.
fn overlap(one: &Diagnostic, other: &Diagnostic) -> bool {
    one.path == other.path && one.span.start < other.span.end && other.span.start < one.span.end
}

/// A source as it was typed.
enum TypedSource<'t> {
    Text(&'t str),
    Template(Document, Data),
    JsonProgram(Document, Data),
}

impl<'t> TypedSource<'t> {
    fn read(text: &'t str, dialect: Dialect, mode: Mode) -> Result<Self, ReadError> {
        match mode {
            _ if dialect.has_json_programs() => {
                parse(text, Format::Json).map(|(document, data)| Self::JsonProgram(document, data))
            }
            Mode::Template => {
                parse_either(text).map(|(document, data)| Self::Template(document, data))
            }
            _ => Ok(Self::Text(text)),
        }
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Text(text) => Value::Str(text),
            Self::Template(_, data) | Self::JsonProgram(_, data) => data.to_value(),
        }
    }

    /// Writes `result` in the syntax that the source was typed in.
    fn print(&self, result: &Data, dialect: Dialect, mode: Mode) -> Result<String, Error> {
        let mut text = match (self, result.as_str()) {
            (_, Some(text)) if mode == Mode::Text => return Ok(text.to_owned()),
            (Self::Template(document, _), _) => document.write(result, dialect)?,
            _ => write::file(result, Format::Json, write::Original::none(dialect))?,
        };
        text.pop();
        Ok(text)
    }

    /// Moves `diagnostic` into the text that was typed.
    fn locate(&self, diagnostic: &Diagnostic) -> Diagnostic {
        match self {
            Self::Text(_) => diagnostic.clone(),
            Self::Template(document, _) => document.locate(diagnostic),
            Self::JsonProgram(document, _) => locate_in_json_program(document, diagnostic),
        }
    }
}

/// Moves `diagnostic` to its node in a JSON program. It has a path, or else a span in the program's compact JSON.
fn locate_in_json_program(program: &Document, diagnostic: &Diagnostic) -> Diagnostic {
    let root = program.root();
    let mut located = diagnostic.clone();
    let compact = Document::parse(&diagnostic.source, Options::new(Format::Json)).ok();
    let compact = compact.filter(|_| diagnostic.path.0.is_empty());
    let node = match &compact {
        Some(compact) => counterpart(compact.root(), &diagnostic.span, root),
        None => root.at(&diagnostic.path).unwrap_or(root),
    };
    located.source = program.text().into();
    located.span = node.span();
    // The two texts may escape a string differently, so a fix replaces the whole of the string that it edits.
    located.fix = compact.zip(located.fix).and_then(|(compact, mut fix)| {
        let edited = counterpart(compact.root(), &fix.span, compact.root());
        let whole = edited.as_str().map(|_| edited.span())?;
        let text = compact.text();
        fix.replacement = [
            &text[whole.start..fix.span.start],
            &fix.replacement,
            &text[fix.span.end..whole.end],
        ]
        .concat();
        fix.span = counterpart(compact.root(), &whole, root).span();
        Some(fix)
    });
    located
}

/// The node of `twin` that stands where the smallest node around `span` does in `node`.
fn counterpart<'d>(node: &Node, span: &Range<usize>, twin: &'d Node) -> &'d Node {
    let items = node
        .as_list()
        .into_iter()
        .flatten()
        .zip(twin.as_list().into_iter().flatten());
    let entries = node.entries();
    let mut pairs =
        items.chain(entries.filter_map(|(key, entry)| Some((entry.value(), twin.get(key)?))));
    let around =
        pairs.find(|(child, _)| child.span().start <= span.start && span.end <= child.span().end);
    around.map_or(twin, |(child, twin)| counterpart(child, span, twin))
}
