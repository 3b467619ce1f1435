//! Filters that a host adds.

use std::sync::Arc;

use super::Link;
use super::function::Function;
use crate::base::suggest::quote;
use crate::error::{Error, ErrorKind, Origin, Phase};
use crate::ir::Payload;
use crate::ir::function::Purity;
use crate::runtime::{Evaluated, Machine, Miss};
use crate::types::Type;
use crate::value::{Data, ToArena, ToValue, Value, export};

type Callback = dyn Fn(Value<'_>, &[Value<'_>]) -> Result<Data, Error> + Send + Sync;

/// An extension filter, which a `flow` program calls as `x | namespace.name(args)`.
///
/// ```
/// use flowexpr::{Data, Dialect, Engine, Filter, Type};
///
/// let string = Type::parse("string")?;
/// let slug = Filter::new("acme.slug", string.clone(), [], string, 10, |input, _args| {
///     Ok(Data::from(input.as_str().unwrap_or_default().to_lowercase().replace(' ', "-").as_str()))
/// })?;
///
/// let program = Engine::new(Dialect::Flow).with_filter(slug).expression("title | acme.slug")?;
/// assert_eq!(program.eval(r#"{"title": "Crash on save"}"#)?, "crash-on-save");
/// # Ok::<(), flowexpr::Error>(())
/// ```
#[derive(Clone)]
pub struct Filter {
    name: String,
    pub(crate) input: Type,
    pub(crate) args: Vec<Type>,
    pub(crate) returns: Type,
    pub(crate) doc: String,
    fuel: u64,
    /// A declaration has none.
    call: Option<Arc<Callback>>,
}

pub(crate) static EXTENSION: Function =
    Function::lazy("extension", (0, usize::MAX), &call).with_purity(Purity::CallsHost);

impl Filter {
    /// A filter that costs `fuel` for each call. `call` gets the input and the arguments converted to their types,
    /// and its result is converted to `returns`. If it fails with [`ErrorKind::Missing`], `default` can catch that.
    /// Nothing in a program catches any other error of `call`.
    ///
    /// # Errors
    /// `syntax` unless `name` is two lower-case names joined by a dot.
    pub fn new(
        name: &str,
        input: Type,
        args: impl IntoIterator<Item = Type>,
        returns: Type,
        fuel: u64,
        call: impl Fn(Value<'_>, &[Value<'_>]) -> Result<Data, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        Ok(Self {
            fuel,
            ..Self::declared(name, input, args, returns)?.with_code(call)
        })
    }

    /// A filter that calls can be checked against, but whose code is elsewhere. Running it is an `unknown_function` error.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn declared(
        name: &str,
        input: Type,
        args: impl IntoIterator<Item = Type>,
        returns: Type,
    ) -> Result<Self, Error> {
        if !is_extension_name(name) {
            let message = format!(
                "{} cannot name an extension filter, which has the form `namespace.name`",
                quote(name)
            );
            return Err(Error::syntax(message).in_phase(Phase::Check));
        }
        Ok(Self {
            name: name.to_owned(),
            input,
            args: args.into_iter().collect(),
            returns,
            doc: String::new(),
            fuel: 1,
            call: None,
        })
    }

    /// The same signature, with `call` as its code.
    #[must_use]
    pub fn with_code(
        self,
        call: impl Fn(Value<'_>, &[Value<'_>]) -> Result<Data, Error> + Send + Sync + 'static,
    ) -> Self {
        Self {
            call: Some(Arc::new(call)),
            ..self
        }
    }

    /// This filter, with the signature of `declared` if it has no types of its own.
    #[doc(hidden)]
    #[must_use]
    pub fn or_typed_as(self, declared: &Self) -> Self {
        if !(self.input.is_json() && self.returns.is_json() && self.args.iter().all(Type::is_json))
        {
            return self;
        }
        Self {
            fuel: self.fuel,
            call: self.call,
            ..declared.clone()
        }
    }

    /// Whether it can run, as one that is only [declared](Self::declared) cannot.
    pub fn has_code(&self) -> bool {
        self.call.is_some()
    }

    /// The type of its result.
    pub fn returns(&self) -> &Type {
        &self.returns
    }

    /// Says what it does, in plain text, for editors to show.
    #[must_use]
    pub fn with_doc(self, doc: impl Into<String>) -> Self {
        Self {
            doc: doc.into(),
            ..self
        }
    }

    /// The name that programs call it by.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Returns whether `name` has the form `namespace.name`, where both parts are lower-case names.
fn is_extension_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_lowercase())
            && part
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
    };
    name.split_once('.')
        .is_some_and(|(namespace, name)| is_part(namespace) && is_part(name))
}

fn call<'a>(m: &mut Machine<'a>, &input: &Value<'a>, link: &'a Link) -> Evaluated<'a> {
    let Payload::Extension(filter) = &link.payload else {
        unreachable!("the parser gives each extension its filter")
    };
    let mut args = m.arguments(link)?;
    let input = m.convert(&filter.input, input, "the input")?;
    for (argument, ty) in args.iter_mut().zip(&filter.args) {
        *argument = m.convert(ty, *argument, "an argument")?;
    }
    m.meter.charge(filter.fuel)?;
    let Some(code) = &filter.call else {
        let message = format!(
            "the host supplies the filter `{}`; the profile has only its signature",
            filter.name
        );
        return Err(Error::new(ErrorKind::UnknownFunction, message)
            .in_phase(Phase::Run)
            .into());
    };
    let output = match code(input, &args) {
        Ok(output) => output,
        Err(error) if error.kind() == ErrorKind::Missing => {
            let reason = m.arena().alloc_str(error.message());
            return Err(m.miss(Miss::nothing(reason)));
        }
        Err(error) => return Err(error.in_phase(Phase::Run).with_origin(Origin::Host).into()),
    };
    let limits = m.meter.limits;
    let arena = m.arena();
    let output = export(
        output.to_value(),
        &mut ToArena {
            arena,
            meter: &mut m.meter,
        },
        false,
        limits,
    )?;
    Ok(m.convert(&filter.returns, output, "the filter's result")?)
}
