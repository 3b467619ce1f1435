//! These commands make and change prepared contexts. Each records how to do so again.

use flowexpr::{Context, Data, Error, Value};

use crate::commands::Arguments;
use crate::held::Held;
use crate::read::Reader;
use crate::replies::record;

/// Copies an object or JSON into a context. A string is its own record.
pub fn prepare(arguments: &Arguments) -> Result<Data, Error> {
    let (context, is_text) = Reader::with(true, |reader| {
        let value = arguments.view(reader, 0);
        let context = match (value, reader.bytes(value)) {
            (Value::Str(text), _) => Context::from_json(text),
            (_, Some(bytes)) => Data::from_json_bytes(bytes)?.try_into(),
            _ => Context::copy_of(&value),
        };
        Ok((context?, matches!(value, Value::Str(_))))
    })?;
    if !is_text {
        record(context.as_data());
    }
    Ok(Held::from(context).keep())
}

pub fn prepare_again(arguments: &Arguments) -> Result<Data, Error> {
    Ok(Held::from(Context::try_from(arguments.record(0)?)?).keep())
}

/// Records a context as it is now.
pub fn save(held: &Held) -> Data {
    record(held.context().borrow().as_data());
    Data::Null
}

pub fn set(arguments: &Arguments) -> Result<Data, Error> {
    let (path, value) = (arguments.texts(1, "the path")?, arguments.copy(2)?);
    arguments
        .held(0)
        .context()
        .borrow_mut()
        .set(&path, value.clone())?;
    record(&Data::list(
        path.iter().map(|key| key.as_str().into()).chain([value]),
    ));
    Ok(Data::Null)
}

pub fn set_again(arguments: &Arguments) -> Result<Data, Error> {
    let Data::List(change) = arguments.record(1)? else {
        unreachable!("`set` records a list")
    };
    let [path @ .., value] = &change[..] else {
        unreachable!("`set` records a value")
    };
    let path: Vec<_> = path.iter().filter_map(Data::as_str).collect();
    arguments
        .held(0)
        .context()
        .borrow_mut()
        .set(&path, value.clone())
        .map(|()| Data::Null)
}
