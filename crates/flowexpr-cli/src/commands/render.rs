//! `flowexpr render`

use flowexpr::{Data, Diagnostic, Dialect, Error, Limits, Program, Scratch};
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
    Input::distinct([&args.template].into_iter().chain(&args.context.context).chain(&args.engine.types))?;
    let engine = args.engine.build(dialect)?;
    // In UTF-16 a text within the limit can take twice as many bytes, and the mark two more.
    let text = args.template.text(2 * Limits::default().document_bytes + 2)?;
    let name = args.template.to_string();
    let unreadable = |error: ReadError| Failure::unreadable(&error.diagnostic(&text), Some(&name));
    let output = match args.parse(&text).map_err(unreadable)? {
        Some(document) => {
            let program = engine.template(&document.to_data().map_err(unreadable)?);
            document.write(&args.resolve(program, |diagnostic| document.locate(diagnostic))?, dialect)?
        }
        None => args.resolve(engine.text(&text), Clone::clone)?.as_str().unwrap_or_default().to_owned(),
    };
    report::print(output.as_bytes())?;
    Ok(Status::Fine)
}

impl Args {
    /// The template's tree, or none if it is text.
    fn parse(&self, text: &str) -> Result<Option<Document>, ReadError> {
        let parse = |format| Document::parse(text, Options::new(format));
        match (self.format, self.template.format()) {
            (Some(TemplateFormat::Text), _) => Ok(None),
            (Some(TemplateFormat::Json), _) => parse(Format::Json).map(Some),
            (Some(TemplateFormat::Yaml), _) => parse(Format::Yaml).map(Some),
            (None, Some(format)) => parse(format).map(Some),
            (None, None) => Ok(parse(Format::Json).ok().filter(|document| document.root().as_scalar().is_none())),
        }
    }

    /// Runs the compiled template. `place` moves a diagnostic into the template's file.
    fn resolve(
        &self,
        program: Result<Program, Error>,
        place: impl Fn(&Diagnostic) -> Diagnostic,
    ) -> Result<Data, Failure> {
        let name = self.template.to_string();
        let fail = |error: Error| Failure::expression(&place(error.diagnostic()), Some(&name));
        let program = program.map_err(fail)?;
        report::warn(program.warnings(), Some(&name), &place);
        let (context, scratch) = (self.context.build()?, Scratch::new());
        program.run(&context, &scratch).result.and_then(|value| program.to_data(value)).map_err(fail)
    }
}
