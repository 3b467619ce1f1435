//! Runs a case on one scratch until enough fuel is burned, as a longer program would.

use std::time::Duration;

use cpu_time::ThreadTime;
use flowexpr::{Dialect, ErrorKind, Input, Program, Scratch};
use peak_alloc::PeakAlloc;

use crate::cases::Case;
use crate::inputs::{Form, Inputs};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SAMPLE_FUEL: u64 = 300_000;
const SAMPLE_TIME: Duration = Duration::from_millis(15);
/// The most that the contract allows.
const ALGAL_FUEL: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Spent {
    pub form: Form,
    pub fuel: u64,
    /// On the processor, so other work on the machine hardly counts.
    pub time: Duration,
    /// The most that was allocated at once.
    pub bytes: usize,
}

impl Spent {
    pub fn nanos_per_unit(&self) -> f64 {
        self.time.as_nanos() as f64 / self.fuel as f64
    }
}

/// The faster of two short spells, on the slowest form of context.
pub fn sample(case: &Case, inputs: &Inputs) -> Spent {
    let (program, budget) = match case.dialect {
        Dialect::Algal => (looped(case, inputs, "one"), ALGAL_FUEL),
        dialect => (
            case.program_around(&case.source, inputs),
            dialect.limits().fuel,
        ),
    };
    let spell = |form| {
        spend(inputs, form, |context, scratch, start| {
            let (mut fuel, mut runs) = (0, 1);
            while fuel < SAMPLE_FUEL && start.elapsed() < SAMPLE_TIME {
                for _ in 0..runs {
                    let outcome = program.run_with_fuel(context, scratch, budget);
                    outcome
                        .result
                        .unwrap_or_else(|error| panic!("{case}: {error}"));
                    fuel += outcome.fuel;
                }
                runs += runs / 2 + 1;
            }
            fuel
        })
    };
    let by_time =
        |left: &Spent, right: &Spent| left.nanos_per_unit().total_cmp(&right.nanos_per_unit());
    let on = |&form| std::cmp::min_by(spell(form), spell(form), by_time);
    inputs.forms().iter().map(on).max_by(by_time).unwrap()
}

/// Burns `budget`: in one evaluation where the dialect has loops, and otherwise in as many as it takes.
pub fn whole(budget: u64, case: &Case, inputs: &Inputs, form: Form) -> Spent {
    let has_loops = matches!(case.dialect, Dialect::Flow | Dialect::Algal)
        && case.schema.is_none()
        && !case.is_text();
    let program = if has_loops {
        looped(case, inputs, "many")
    } else {
        case.program_around(&case.source, inputs)
    };
    spend(inputs, form, |context, scratch, _| {
        let mut left = budget;
        loop {
            let outcome = program.run_with_fuel(context, scratch, left);
            let fuel = outcome.fuel;
            match outcome.result.map(drop) {
                // Without loops, the size of the source bounds what such small steps can keep.
                Ok(()) if fuel < 1_000 => {
                    left -= fuel;
                    scratch.reset();
                }
                Ok(()) => left -= fuel,
                Err(error) if error.kind() == ErrorKind::Fuel => return budget,
                Err(error) => panic!("{case}: {error}"),
            }
        }
    })
}

/// The case inside two loops over the input `list`. In `flow` the outer one is fused.
fn looped(case: &Case, inputs: &Inputs, list: &str) -> Program {
    let fold = |body: &str, names| format!(r#"["fold", ["get", "{list}"], 0, {names}, {body}]"#);
    let source = match case.dialect {
        Dialect::Algal => format!(
            r#"["isNull", {}]"#,
            fold(&fold(&case.source, r#""i", "j""#), r#""k", "l""#)
        ),
        _ => format!(
            "{list} | map({list} | count(({}) | exists)) | length",
            case.source
        ),
    };
    case.program_around(&source, inputs)
}

fn spend(
    inputs: &Inputs,
    form: Form,
    burn: impl FnOnce(Input<'_>, &mut Scratch, ThreadTime) -> u64,
) -> Spent {
    HEAP.reset_peak_usage();
    let (held, start) = (HEAP.current_usage(), ThreadTime::now());
    let fuel = burn(inputs.context(form), &mut Scratch::new(), start);
    Spent {
        form,
        fuel,
        time: start.elapsed(),
        bytes: HEAP.peak_usage() - held,
    }
}
