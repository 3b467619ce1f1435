//! `flowexpr render`

use flowexpr::{Data, Diagnostic, Dialect, Error, KeyPath, Limits, Program, Scratch, Segment};
use flowexpr_workflow::{Document, Format, Options, ReadError};

use crate::context::ContextArgs;
use crate::engine::EngineArgs;
use crate::input::Input;
use crate::report::{self, Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The file to resolve; `-` is standard input
    #[arg(value_parser = Input::parser(), value_hint = clap::ValueHint::FilePath)]
    template: Input,
    /// How to read and write it [default: by its extension; else JSON if it is a JSON map or list; else text]
    #[arg(long)]
    format: Option<TemplateFormat>,
    #[command(flatten)]
    context: ContextArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TemplateFormat {
    Json,
    Yaml,
    Text,
}

pub fn run(args: &Args, dialect: Dialect) -> Result<Status, Failure> {
    Input::distinct(
        [&args.template]
            .into_iter()
            .chain(args.context.inputs())
            .chain(&args.engine.types),
    )?;
    let engine = args.engine.build(dialect)?;
    // In UTF-16 a text within the limit can take twice as many bytes, and the mark two more.
    let text = args
        .template
        .text(2 * Limits::default().document_bytes + 2)?;
    let name = args.template.to_string();
    let unreadable = |error: ReadError| Failure::unreadable(&error.diagnostic(&text), Some(&name));
    let output = match args.parse(&text).map_err(unreadable)? {
        Some(documents) => {
            let templates = documents
                .iter()
                .map(Document::to_data)
                .collect::<Result<Vec<_>, _>>()
                .map_err(unreadable)?;
            match (&documents[..], &templates[..]) {
                ([document], [template]) => {
                    let result = args.resolve(engine.template(template), |diagnostic| {
                        document.locate(diagnostic)
                    })?;
                    document.write(&result, dialect)?
                }
                _ => args.resolve_stream(
                    &documents,
                    engine.template(&Data::list(templates)),
                    dialect,
                )?,
            }
        }
        None => args
            .resolve(engine.text(&text), Clone::clone)?
            .as_str()
            .unwrap_or_default()
            .to_owned(),
    };
    report::print(output.as_bytes())?;
    Ok(Status::Fine)
}

impl Args {
    /// The template's documents, or none if it is text.
    fn parse(&self, text: &str) -> Result<Option<Vec<Document>>, ReadError> {
        let parse = |format| {
            let mut options = Options::new(format);
            options.keeps_tags = true;
            Document::parse_all(text, options)
        };
        match (self.format, self.template.format()) {
            (Some(TemplateFormat::Text), _) => Ok(None),
            (Some(TemplateFormat::Json), _) => parse(Format::Json).map(Some),
            (Some(TemplateFormat::Yaml), _) => parse(Format::Yaml).map(Some),
            (None, Some(format)) => parse(format).map(Some),
            (None, None) => Ok(parse(Format::Json)
                .ok()
                .filter(|documents| documents[0].root().as_scalar().is_none())),
        }
    }

    /// Resolves and writes several documents. They were compiled as one list, so that the limits count the whole file.
    fn resolve_stream(
        &self,
        documents: &[Document],
        program: Result<Program, Error>,
        dialect: Dialect,
    ) -> Result<String, Failure> {
        let place = |diagnostic: &Diagnostic| match diagnostic.path.0.split_first() {
            Some((&Segment::Index(index), path)) => {
                let mut in_document = diagnostic.clone();
                in_document.path = KeyPath(path.to_vec());
                documents[index as usize].locate(&in_document)
            }
            _ => diagnostic.clone(),
        };
        let Data::List(results) = self.resolve(program, place)? else {
            unreachable!("a list resolves to a list")
        };
        let written = documents
            .iter()
            .zip(results.iter())
            .map(|(document, result)| document.write(result, dialect));
        Ok(written.collect::<Result<Vec<_>, _>>()?.join("---\n"))
    }

    /// Runs the compiled template. `place` moves a diagnostic into the template's file.
    fn resolve(
        &self,
        program: Result<Program, Error>,
        place: impl Fn(&Diagnostic) -> Diagnostic,
    ) -> Result<Data, Failure> {
        let name = self.template.to_string();
        let fail = |error: Error| Failure::faults(&error, Some(&name), &place);
        let program = program.map_err(fail)?;
        report::warn(program.warnings(), Some(&name), &place);
        let (context, scratch) = (self.context.build()?, Scratch::new());
        program
            .run(&context, &scratch)
            .result
            .and_then(|value| program.to_data(value))
            .map_err(fail)
    }
}
