//! Reads the table of extremes, whose requests lie at and past every limit, and checks the responses to them.
//!
//! The head of `extremes/table.txt` describes its notation.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::process::Command;

use serde_json::Value;
use serde_json::value::RawValue;

/// The size of the stack on which every extreme must pass. Unoptimized code has far larger frames.
pub const STACK: usize = if cfg!(debug_assertions) {
    32 << 20
} else {
    512 << 10
};

/// One request of the table.
pub struct Extreme {
    /// The request as a line of `flowexpr batch`.
    pub request: String,
    /// The request as the table abbreviates it.
    written: String,
    /// A word of the error that must refuse the request, or `None` if it must succeed.
    refusal: Option<&'static str>,
}

/// Returns the extremes of expressions and of checking files.
pub fn expressions_and_checks() -> Vec<Extreme> {
    select(false)
}

/// Returns the extremes of whole runs.
pub fn runs() -> Vec<Extreme> {
    select(true)
}

fn select(wants_runs: bool) -> Vec<Extreme> {
    let mut extremes = Vec::new();
    for line in include_str!("../extremes/table.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (outcome, request) = line.split_once(' ').unwrap();
        if request.starts_with(r#"{"mode": "run""#) != wants_runs {
            continue;
        }
        let mut add = |refusal, written: String| {
            extremes.push(Extreme {
                request: expand(&written),
                written,
                refusal,
            })
        };
        match outcome.split_once('@') {
            Some((refusal, most)) => {
                let most: usize = most.parse().unwrap();
                add(None, request.replace("«N", &format!("«{most}")));
                add(
                    Some(refusal),
                    request.replace("«N", &format!("«{}", most + 1)),
                );
            }
            None => add((outcome != "-").then_some(outcome), request.to_owned()),
        }
    }
    extremes
}

/// Writes out each `«count×text»`. The parts in `‹›` lower limits, and `FULL_LIMITS` drops them.
fn expand(written: &str) -> String {
    let lowers_limits = std::env::var_os("FULL_LIMITS").is_none();
    let kept: String = written
        .split(['‹', '›'])
        .step_by(if lowers_limits { 1 } else { 2 })
        .collect();
    let repeat = |part: &str| match part
        .split_once('×')
        .map(|(count, text)| (count.parse().unwrap(), text))
    {
        Some((count, text)) if text.contains(['%', '§']) => (0..count)
            .map(|at| {
                text.replace('%', &at.to_string())
                    .replace('§', &(at + 1).to_string())
            })
            .collect(),
        Some((count, text)) => text.repeat(count),
        None => part.to_owned(),
    };
    kept.split(['«', '»']).map(repeat).collect()
}

/// Makes a command for `program` with bounded time, memory and stack.
pub fn confined(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/extremes/confined"));
    command
        .args([
            "bash",
            "-c",
            &format!("ulimit -s {} && exec \"$@\"", STACK >> 10),
            "bash",
        ])
        .arg(program);
    command
}

/// Returns true in a confined process. Elsewhere it runs the calling test again in one, asserts that it passes,
/// and returns false.
pub fn is_confined() -> bool {
    if std::env::var_os("CONFINED").is_some() {
        return true;
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut again = confined(std::env::current_exe().unwrap());
    let output = again
        .args(["--exact", &name])
        .env("CONFINED", "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        printed.contains("ok. 1 passed"),
        "{}\n{printed}",
        output.status
    );
    false
}

impl Extreme {
    /// Returns the request's fields as JSON text.
    pub fn fields(&self) -> BTreeMap<String, &RawValue> {
        serde_json::from_str(&self.request).unwrap()
    }

    /// Says what is wrong with a response in the form of `flowexpr batch`.
    fn fault_in(&self, response: &str) -> Option<String> {
        let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(response).unwrap();
        let field = |name| {
            fields
                .get(name)
                .map(|json| serde_json::from_str::<Value>(json.get()).unwrap())
        };
        let limit = |findings: Value| {
            findings
                .as_array()?
                .iter()
                .find(|finding| finding["code"] == "limit")
                .cloned()
        };
        let refusal = field("error").or_else(|| field("findings").and_then(limit));
        let got = refusal.map(|refusal| format!("{} {}", refusal["kind"], refusal["message"]));
        match (self.refusal, &got) {
            (None, None) => None,
            (Some(word), Some(got)) if got.contains(word) => None,
            (want, _) => Some(format!("{}\n  want {want:?}\n  got  {got:?}", self.written)),
        }
    }
}

/// Asserts that each extreme got the result or the refusal that the table expects.
#[track_caller]
pub fn assert_responses<R: AsRef<str>>(
    extremes: &[Extreme],
    responses: impl IntoIterator<Item = R>,
) {
    let mut responses = responses.into_iter();
    let mut judge = |extreme: &Extreme| {
        extreme.fault_in(
            responses
                .next()
                .unwrap_or_else(|| panic!("no response to {}", extreme.written))
                .as_ref(),
        )
    };
    let faults: Vec<_> = extremes.iter().filter_map(&mut judge).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
