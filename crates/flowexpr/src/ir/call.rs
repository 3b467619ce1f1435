//! How the evaluator calls a function.
//!
//! A function is written as a closure that returns its result, but called on the value so far, which it replaces.
//! Each closure is compiled into a caller of its own, so the result goes straight to where it is next read: copying
//! a value that has only just been written stalls the processor.

use super::Link;
use crate::runtime::{Done, Evaluated, Machine};
use crate::value::Value;

/// How a function takes its arguments. The first value is always the input.
pub(crate) enum Call {
    /// The function has no arguments.
    Unary(&'static dyn Unary),
    /// The function gets its one argument, already evaluated.
    Binary(&'static dyn Binary),
    /// The function gets all of its arguments, already evaluated.
    Eager(&'static dyn Eager),
    /// The function evaluates its arguments when and as often as it likes.
    Lazy(&'static dyn Lazy),
    /// The function is lazy, and may recover from a missing input, as `default` does.
    Rescue(Rescue),
}

/// A function that is called even if its input is missing. The flag says whether the input is there, and the function
/// writes its result over the value.
pub(crate) type Rescue = for<'a> fn(&mut Machine<'a>, &mut Value<'a>, bool, &'a Link) -> Done;

/// Defines a trait for each way of calling, and implements it for the closures that fit.
macro_rules! callers {
    ($($name:ident($($argument:ident: $type:ty)?);)*) => {$(
        pub(crate) trait $name: Sync {
            fn apply<'a>(&self, m: &mut Machine<'a>, value: &mut Value<'a>, $($argument: $type)?) -> Done;
        }

        impl<F: for<'a> Fn(&mut Machine<'a>, &Value<'a>, $($type)?) -> Evaluated<'a> + Sync> $name for F {
            fn apply<'a>(&self, m: &mut Machine<'a>, value: &mut Value<'a>, $($argument: $type)?) -> Done {
                *value = self(m, value, $($argument)?)?;
                Ok(())
            }
        }
    )*};
}

callers! {
    Unary();
    Binary(argument: &Value<'a>);
    Eager(arguments: &[Value<'a>]);
    Lazy(link: &'a Link);
}
