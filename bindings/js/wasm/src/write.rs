//! The engine's values become JavaScript's by being built on a stack on that side.

use flowexpr::{Error, Exporter, Value};

use crate::glue::{self, Handle, Kind};
use crate::read::Reader;

/// Pushes what it is given. With a reader, long texts that came from JavaScript go back as the same strings.
pub struct Push<'r, 'a>(pub Option<&'r Reader<'a>>);

pub fn push_text(text: &str) {
    glue::pushText(text.as_ptr(), text.len());
}

fn push_big_int(digits: &str) {
    glue::pushBigInt(digits.as_ptr(), digits.len());
}

impl Exporter for Push<'_, '_> {
    type Output = ();

    fn reuse(&mut self, value: Value<'_>) -> Option<()> {
        let handle = match value {
            Value::Str(text) if text.len() > glue::SHORT_TEXT => self.0?.origin_of(text)?,
            Value::List(list) => list.host()?.handle()? as Handle,
            Value::Map(map) => map.host()?.handle()? as Handle,
            _ => return None,
        };
        glue::pushIfPlain(handle).then_some(())
    }

    fn scalar(&mut self, value: Value<'_>) -> Result<(), Error> {
        match value {
            Value::Bool(bool) => {
                glue::pushConstant(if bool { Kind::True } else { Kind::False } as u32)
            }
            Value::Int(int) if int.unsigned_abs() < 1 << 53 => glue::pushNumber(int as f64),
            Value::Int(int) => push_big_int(&int.to_string()),
            Value::BigInt(int) => push_big_int(&int.to_u64()?.to_string()),
            Value::Float(float) => glue::pushNumber(float),
            Value::Str(text) => push_text(text),
            Value::Timestamp(instant) => {
                let exact = instant.to_string();
                glue::pushDate(
                    instant.unix_nanos().div_euclid(1_000_000) as f64,
                    exact.as_ptr(),
                    exact.len(),
                );
            }
            Value::Duration(duration) => push_text(&duration.to_string()),
            _ => glue::pushConstant(Kind::Null as u32),
        }
        Ok(())
    }

    fn list(&mut self, items: Vec<()>) -> Result<(), Error> {
        glue::makeList(items.len());
        Ok(())
    }

    fn map(&mut self, entries: Vec<(&str, ())>) -> Result<(), Error> {
        entries
            .iter()
            .for_each(|(key, ())| glue::pushKey(key.as_ptr(), key.len()));
        glue::makeMap(entries.len());
        Ok(())
    }
}
