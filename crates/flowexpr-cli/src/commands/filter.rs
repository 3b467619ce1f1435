//! `flowexpr filter`

use flowexpr::{Dialect, Error, Program, Scratch, Value};

use crate::engine::{self, EngineArgs};
use crate::input::Input;
use crate::records::{self, Job, RecordArgs};
use crate::report::{self, Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The condition; each record is its context
    #[arg(allow_hyphen_values = true, value_parser = engine::expression)]
    condition: String,
    /// Print only how many records match
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args, dialect: Dialect) -> Result<Status, Failure> {
    Input::distinct(args.records.inputs().iter().chain(&args.engine.types))?;
    let condition = args.engine.build(dialect)?.condition(&args.condition)?;
    report::warn(condition.warnings(), None, Clone::clone);
    let summary = records::process(
        &args.records,
        Selector {
            condition,
            print: !args.count,
        },
    );
    if args.count
        && summary.reached_end
        && let Err(failure) = report::print(format!("{}\n", summary.counted).as_bytes())
    {
        return Ok(summary.status.max(failure.report()));
    }
    Ok(summary.status)
}

struct Selector {
    condition: Program,
    print: bool,
}

impl Job for Selector {
    type Output = Vec<u8>;

    fn apply<'a>(
        &'a self,
        record: &[u8],
        context: flowexpr::Input<'a>,
        scratch: &'a Scratch,
        out: &mut Vec<u8>,
    ) -> Result<bool, Error> {
        let holds = matches!(
            self.condition.run(context, scratch).result?,
            Value::Bool(true)
        );
        if holds && self.print {
            out.extend_from_slice(record);
            out.push(b'\n');
        }
        Ok(holds)
    }
}
