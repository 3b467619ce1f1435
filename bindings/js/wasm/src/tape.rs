//! A tape keeps what the host's filters answered during a run. A run that is made again is given the same answers
//! without a call, since a filter may have effects, or may look at something that has changed.

use std::cell::RefCell;

use flowexpr::{Data, Error, ErrorKind};

/// The ways in which a call of a filter fails.
const KINDS: [ErrorKind; 5] = [
    ErrorKind::Argument,
    ErrorKind::Missing,
    ErrorKind::Type,
    ErrorKind::Limit,
    ErrorKind::Overflow,
];

enum Tape {
    Recording(Vec<Data>),
    /// The next answer is the last.
    Replaying(Vec<Data>),
}

thread_local! {
    static TAPE: RefCell<Option<Tape>> = const { RefCell::new(None) };
}

/// The result of `work`, and the answers of the filters that it called.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Data) {
    let (result, tape) = with(Some(Tape::Recording(Vec::new())), work);
    let Some(Tape::Recording(answers)) = tape else {
        unreachable!("each tape is put back")
    };
    (result, Data::list(answers))
}

/// Does `work` with the answers that [`record`] gave.
pub fn replay<T>(answers: &Data, work: impl FnOnce() -> T) -> T {
    let Data::List(answers) = answers else {
        unreachable!("the answers are a list")
    };
    with(
        Some(Tape::Replaying(answers.iter().rev().cloned().collect())),
        work,
    )
    .0
}

fn with<T>(tape: Option<Tape>, work: impl FnOnce() -> T) -> (T, Option<Tape>) {
    let outer = TAPE.replace(tape);
    let result = work();
    (result, TAPE.replace(outer))
}

/// The answer of a filter: from the tape that is being replayed, or else from `call`.
pub fn answer(call: impl FnOnce() -> Result<Data, Error>) -> Result<Data, Error> {
    // What the filter itself evaluates is no part of the run.
    let Some(mut tape) = TAPE.take() else {
        return call();
    };
    let answer = match &mut tape {
        Tape::Replaying(answers) => answers.pop().map_or_else(call, |answer| decode(&answer)),
        Tape::Recording(answers) => {
            let answer = call();
            answers.push(
                answer
                    .as_ref()
                    .map_or_else(Error::to_json, |value| Data::list([value.clone()])),
            );
            answer
        }
    };
    TAPE.set(Some(tape));
    answer
}

fn decode(answer: &Data) -> Result<Data, Error> {
    if let Data::List(value) = answer {
        return Ok(value[0].clone());
    }
    let text = |name| answer.get(name).and_then(Data::as_str).unwrap_or_default();
    let kind = KINDS
        .into_iter()
        .find(|kind| kind.name() == text("kind"))
        .unwrap_or(ErrorKind::Argument);
    let help = if let Some(Data::List(help)) = answer.get("help") {
        &help[..]
    } else {
        &[]
    };
    Err(help
        .iter()
        .filter_map(Data::as_str)
        .fold(Error::new(kind, text("message")), Error::with_help))
}
