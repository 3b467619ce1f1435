//! Errors and warnings go to JavaScript with their source, and with spans in UTF-16 units.

use flowexpr::{Data, Diagnostic, Error, Severity, ToValue};

use crate::entry::{HAS_EVERY_DIALECT, direction};
use crate::write::Push;
use crate::{Status, excerpt};

/// `json`, with each `span` in it counted in the units of `source`'s JavaScript string.
pub fn in_units(json: &Data, source: &str) -> Data {
    let units = |bytes: &Data| match *bytes {
        Data::Int(bytes) => Data::Int(
            source[..source.floor_char_boundary(bytes as usize)]
                .encode_utf16()
                .count() as i64,
        ),
        _ => Data::Null,
    };
    match json {
        Data::List(items) => Data::list(items.iter().map(|item| in_units(item, source))),
        Data::Map(fields) => Data::map(fields.iter().map(|(name, value)| match (name, value) {
            ("span", Data::List(ends)) => (name, Data::list(ends.iter().map(units))),
            ("details" | "others", _) => (name, value.clone()),
            _ => (name, in_units(value, source)),
        })),
        _ => json.clone(),
    }
}

/// The JSON form of an error or a warning, whose place is that of `diagnostic`.
pub fn located(json: &Data, diagnostic: &Diagnostic) -> Data {
    with(
        &in_units(json, &diagnostic.source),
        "source",
        Data::Str(diagnostic.source.clone()),
    )
}

pub fn facts(error: &Error) -> Data {
    let mut own = located(&error.to_json(), error.diagnostic());
    if let Some(help) = direction(error.message()) {
        own = with(&own, "help", Data::list([help.into()]));
    }
    // In a template, each of the others may lie in a string of its own.
    if error.others().is_empty() {
        own
    } else {
        with(&own, "others", Data::list(error.others().iter().map(facts)))
    }
}

/// A map with one more entry.
pub fn with(map: &Data, key: &str, value: Data) -> Data {
    let Data::Map(map) = map else {
        return map.clone();
    };
    Data::map(
        map.iter()
            .map(|(key, value)| (key, value.clone()))
            .chain([(key, value)]),
    )
}

#[cold]
pub fn fail(error: &Error) -> Status {
    // An error's details are small, and so cannot pass a limit.
    let _ = facts(error).to_value().export(&mut Push(None));
    Status::Failed
}

/// Draws the facts of an error over its source.
pub fn render(facts: &Data) -> Data {
    let text = |name| facts.get(name).and_then(Data::as_str);
    let list = |name| {
        if let Some(Data::List(items)) = facts.get(name) {
            &items[..]
        } else {
            &[]
        }
    };
    let (code, source) = (
        text("code").or(text("kind")).unwrap_or_default(),
        text("source").unwrap_or_default(),
    );
    let mut diagnostic = Diagnostic::new(
        Severity::Error,
        code.to_owned(),
        text("message").unwrap_or_default(),
    );
    diagnostic.help = list("help")
        .iter()
        .filter_map(Data::as_str)
        .map(str::to_owned)
        .collect();
    if let [Data::Int(start), Data::Int(end)] = *list("span") {
        (diagnostic.source, diagnostic.span) = (
            source.into(),
            bytes(source, start as usize)..bytes(source, end as usize),
        );
    }
    let drawn = if HAS_EVERY_DIALECT {
        diagnostic.render(None, false)
    } else {
        excerpt::render(&diagnostic)
    };
    drawn.as_str().into()
}

/// The offset in bytes that lies `units` into `text`.
fn bytes(text: &str, mut units: usize) -> usize {
    let mut is_past = |character: char| {
        units
            .checked_sub(character.len_utf16())
            .map(|left| units = left)
            .is_none()
    };
    text.find(&mut is_past).unwrap_or(text.len())
}
