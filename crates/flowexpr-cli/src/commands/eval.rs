//! `flowexpr eval`

use flowexpr::{Dialect, Error, Program, Scratch, Value};

use crate::context::ContextArgs;
use crate::engine::{self, EngineArgs};
use crate::input::Input;
use crate::records::{self, Job, RecordArgs};
use crate::report::{self, Failure, Status};
use crate::secrets::SecretArgs;

#[derive(clap::Args)]
#[command(mut_group("RecordArgs", |group| group.requires("lines")))]
#[command(mut_group("SecretArgs", |group| group.requires("explain")))]
pub struct Args {
    /// The expression, without {{ }}
    #[arg(value_name = "EXPR", allow_hyphen_values = true, value_parser = engine::expression)]
    expression: String,
    #[command(flatten)]
    context: ContextArgs,
    #[command(flatten)]
    engine: EngineArgs,
    /// Read EXPR as a step's condition, which must give true or false
    #[arg(long)]
    condition: bool,
    /// Print a string without quotes or escapes
    #[arg(long)]
    raw: bool,
    /// In place of the result, print the value of each part and which one decided, with secrets masked
    #[arg(long, conflicts_with_all = ["raw", "lines"])]
    explain: bool,
    #[command(flatten)]
    secrets: SecretArgs,
    /// Print one result for each JSON Lines record in the FILEs, with the record as the context
    #[arg(long, conflicts_with_all = ["context", "env", "set", "set-json"])]
    lines: bool,
    #[command(flatten)]
    records: RecordArgs,
}

pub fn run(args: Args, dialect: Dialect) -> Result<Status, Failure> {
    let records = if args.lines {
        args.records.inputs()
    } else {
        Vec::new()
    };
    Input::distinct(
        args.context
            .inputs()
            .chain(&args.engine.types)
            .chain(&records),
    )?;
    let engine = args.engine.build(dialect)?;
    let program = if args.condition {
        engine.condition(&args.expression)
    } else {
        engine.expression(&args.expression)
    }?;
    report::warn(program.warnings(), None, Clone::clone);
    if args.explain {
        let explanation = program.explain(&args.context.build()?, &args.secrets.build());
        report::print(format!("{explanation}\n").as_bytes())?;
        return explanation
            .masked_result()
            .map(|_| Status::Fine)
            .map_err(|error| error.clone().into());
    }
    let printer = Printer {
        program,
        raw: args.raw,
    };
    if args.lines {
        return Ok(records::process(&args.records, printer).status);
    }
    let mut out = String::new();
    printer.print(&args.context.build()?, &Scratch::new(), &mut out)?;
    report::print(out.as_bytes())?;
    Ok(Status::Fine)
}

struct Printer {
    program: Program,
    raw: bool,
}

impl Printer {
    /// Appends the result and a line break to `out`, or nothing if there is an error.
    fn print<'a>(
        &'a self,
        input: impl Into<flowexpr::Input<'a>>,
        scratch: &'a Scratch,
        out: &mut String,
    ) -> Result<(), Error> {
        match self.program.run(input, scratch).result? {
            Value::Str(text) if self.raw => out.push_str(text),
            Value::Timestamp(timestamp) if self.raw => out.push_str(&timestamp.to_string()),
            Value::Duration(duration) if self.raw => out.push_str(&duration.to_string()),
            value => self.program.write_json(value, out)?,
        }
        out.push('\n');
        Ok(())
    }
}

impl Job for Printer {
    type Output = String;

    fn apply<'a>(
        &'a self,
        _: &[u8],
        context: flowexpr::Input<'a>,
        scratch: &'a Scratch,
        out: &mut String,
    ) -> Result<bool, Error> {
        self.print(context, scratch, out).map(|()| true)
    }
}
