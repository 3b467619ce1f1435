//! Measures what a unit of fuel buys on each worst case, and then spends a whole budget on the worst of them.
//! It prints each row as a line of JSON, which `bench/run` lays out.

mod cases;
mod coverage;
mod inputs;
mod spending;

use std::cmp::Reverse;

use cases::Case;
use flowexpr::Dialect;
use inputs::Inputs;
use serde_json::json;
use spending::Spent;

const MOST_SECONDS: f64 = 2.0;
const MOST_MEBIBYTES: f64 = 1024.0;
/// How many of the slowest cases, and of the hungriest, get a whole budget.
const CONFIRMED: usize = 4;

fn main() {
    let words: Vec<_> = std::env::args()
        .skip(1)
        .map(|word| word.to_lowercase())
        .collect();
    // `flow-core` runs the same functions as `flow`.
    for dialect in Dialect::ALL
        .into_iter()
        .filter(|&dialect| dialect != Dialect::FlowCore)
    {
        let mut cases = cases::of(dialect);
        coverage::require_all(dialect, &cases);
        cases.retain(|case| {
            words
                .iter()
                .all(|word| format!("{dialect} {case}").to_lowercase().contains(word))
        });
        if !cases.is_empty() {
            measure(dialect, &cases);
        }
    }
}

fn measure(dialect: Dialect, cases: &[Case]) {
    let inputs = Inputs::of(dialect);
    let mut samples: Vec<_> = cases
        .iter()
        .map(|case| (case, spending::sample(case, &inputs)))
        .collect();

    let budget = dialect.limits().fuel;

    samples.sort_by(|left, right| right.1.nanos_per_unit().total_cmp(&left.1.nanos_per_unit()));
    let mut worst = samples.clone();
    let hunger = |(case, sample): &(&Case, Spent)| {
        spending::whole(budget / 10, case, &inputs, sample.form).bytes
    };
    worst[CONFIRMED.min(cases.len())..].sort_by_cached_key(|sample| Reverse(hunger(sample)));
    worst.truncate(2 * CONFIRMED);

    // The contract fixes what `algal` charges.
    let limit = (dialect != Dialect::Algal).then_some(MOST_SECONDS);
    let most_nanos = limit.map(|seconds| seconds * 1e9 / budget as f64);
    for (case, spent) in &samples {
        print_row(
            &format!("{dialect}: a unit of fuel"),
            case,
            spent.nanos_per_unit(),
            most_nanos,
            "ns",
        );
    }
    for (case, sample) in worst {
        let Spent { time, bytes, .. } = spending::whole(budget, case, &inputs, sample.form);
        let table = format!("{dialect}: the default budget");
        print_row(&table, case, time.as_secs_f64(), limit, "s");
        print_row(
            &table,
            case,
            bytes as f64 / f64::from(1 << 20),
            Some(MOST_MEBIBYTES),
            "MiB allocated",
        );
    }
}

fn print_row(table: &str, case: &Case, figure: f64, limit: Option<f64>, unit: &str) {
    let name = case.to_string().replace('|', "\\|");
    println!(
        "{}",
        json!({"table": table, "name": name, "ours": figure, "limit": limit, "unit": unit})
    );
}
