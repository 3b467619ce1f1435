//! JavaScript's functions become extension filters. The glue keeps the functions, so the collector sees them.

use flowexpr::internals::HAS_DECLARED_TYPES;
use flowexpr::{Data, Error, ErrorKind, Filter, Type, Value};

use crate::entry::left_out;
use crate::glue::{self, Kind};
use crate::read::Reader;
use crate::write::Push;

/// The filters for a list of `[name, input, args, returns, fuel]`.
pub fn filters(signatures: &Data) -> Result<Vec<Filter>, Error> {
    let Data::List(signatures) = signatures else {
        return Ok(Vec::new());
    };
    signatures
        .iter()
        .enumerate()
        .map(|(index, signature)| filter(index, signature))
        .collect()
}

fn filter(index: usize, signature: &Data) -> Result<Filter, Error> {
    if !HAS_DECLARED_TYPES {
        return Err(left_out("filters"));
    }
    let parts = if let Data::List(parts) = signature {
        &parts[..]
    } else {
        &[]
    };
    let [
        Data::Str(name),
        input,
        Data::List(args),
        returns,
        Data::Int(fuel @ 0..),
    ] = parts
    else {
        return Err(Error::new(
            ErrorKind::Argument,
            "a filter's `args` must be an array, and its `fuel` a whole number",
        ));
    };
    let (args, own_name) = (
        args.iter().map(Type::new).collect::<Result<Vec<_>, _>>()?,
        name.clone(),
    );
    Filter::new(
        name,
        Type::new(input)?,
        args,
        Type::new(returns)?,
        *fuel as u64,
        move |input, args| {
            let answer = || call(index, &own_name, input, args);
            #[cfg(feature = "full")]
            let answer = || crate::tape::answer(answer);
            answer()
        },
    )
}

fn call(index: usize, name: &str, input: Value<'_>, args: &[Value<'_>]) -> Result<Data, Error> {
    std::iter::once(&input)
        .chain(args)
        .try_for_each(|value| value.export(&mut Push(None)))?;
    let answer = glue::callFilter(index, 1 + args.len());
    match answer.kind() {
        Kind::Absent => Err(Error::new(
            ErrorKind::Missing,
            format!("the filter `{name}` gave no value"),
        )),
        // The exception's message may quote the data, so it is only the error's cause.
        Kind::Threw => Err(Error::new(
            ErrorKind::Argument,
            format!("the filter `{name}` threw an exception"),
        )),
        _ => Reader::copy(answer).map_err(|error| {
            error.with_help(format!("it is in the result of the filter `{name}`"))
        }),
    }
}
