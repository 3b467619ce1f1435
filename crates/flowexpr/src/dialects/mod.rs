//! The languages, and the registry that lists them. Each is a parser that says what it means in the shared tree.

#[cfg(feature = "algal")]
pub(crate) mod algal;
pub(crate) mod flow;
#[cfg(feature = "github")]
pub(crate) mod github;
#[cfg(feature = "lemonade")]
pub mod lemonade;
#[cfg(feature = "lwir")]
pub mod lwir;
mod no_flow;
#[cfg(feature = "pyconveyor")]
pub mod pyconveyor;

use std::fmt;
use std::str::FromStr;

use crate::base::Limits;
use crate::base::features::HAS_FLOW;
use crate::error::{Error, choose};
use crate::ir::Function;
use crate::syntax::Language;
use crate::value::meter::Meter;
use crate::value::print::Printer;
use crate::value::{Data, ToValue};

/// Defines [`Dialect`] from one line for each host dialect: its variant, its name and its [`Language`].
/// The name is also that of its cargo feature.
macro_rules! registry {
    ($($(#[$doc:meta])* $variant:ident($name:literal, $language:path),)*) => {
        /// An expression language. Each is behind the cargo feature of its name, and `flow-core` behind `flow`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Dialect {
            /// This dialect is strict and typed, with filters and time. Choose it for a new engine.
            #[default]
            Flow,
            /// `flow` in its published grammar alone, for sources that other implementations of it must read too.
            FlowCore,
            $($(#[$doc])* #[cfg(feature = $name)] $variant,)*
        }

        impl Dialect {
            /// Every dialect of this build.
            pub const ALL: [Self; 2 $(+ cfg!(feature = $name) as usize)*] =
                [Self::Flow, Self::FlowCore, $(#[cfg(feature = $name)] Self::$variant,)*];

            /// The name that [`FromStr`] reads, such as `flow`.
            pub fn name(self) -> &'static str {
                match self {
                    Self::Flow => "flow",
                    Self::FlowCore => "flow-core",
                    $(#[cfg(feature = $name)] Self::$variant => $name,)*
                }
            }

            /// The grammar and the traps in brief, in Markdown. It is no method of [`Language`], so that a program which
            /// never asks for a reference carries none.
            pub(crate) fn primer(self) -> &'static str {
                match self {
                    Self::Flow => concat!(include_str!("flow/primer.md"), include_str!("flow/extensions.md")),
                    Self::FlowCore => concat!(include_str!("flow/primer.md"), include_str!("flow/core.md")),
                    $(#[cfg(feature = $name)] Self::$variant => include_str!(concat!($name, "/primer.md")),)*
                }
            }

            pub(crate) fn language(self) -> &'static dyn Language {
                match self {
                    Self::Flow | Self::FlowCore if !HAS_FLOW => &no_flow::NoFlow,
                    Self::Flow => &flow::Flow(flow::Variant::Extended),
                    Self::FlowCore => &flow::Flow(flow::Variant::Core),
                    $(#[cfg(feature = $name)] Self::$variant => &$language,)*
                }
            }
        }
    };
}

registry! {
    /// The `${path}` references and conditions of Lemonade's job recipes.
    Lemonade("lemonade", lemonade::Lemonade),
    /// `algal.expr.v1`: programs as JSON, with fuel that is exact by contract.
    Algal("algal", algal::Algal),
    /// The `{{ }}` expressions of Little Workflow's LWIR documents.
    Lwir("lwir", lwir::Lwir),
    /// The subset of Python in pyconveyor's pipelines.
    Pyconveyor("pyconveyor", pyconveyor::Pyconveyor),
    /// The `${{ }}` expressions of GitHub Actions.
    Github("github", github::Github),
}

impl Dialect {
    /// Whether a program is a JSON value, as in `algal`, instead of a string.
    pub fn has_json_programs(self) -> bool {
        self.language().has_json_programs()
    }

    /// Whether programs ask the host what each [`Operation`](crate::Operation) on its objects gives, as in
    /// `pyconveyor`. A host then passes every object that is not plain data as an [`Opaque`](crate::Opaque) value.
    pub fn operates_on_host_objects(self) -> bool {
        self.language().operates_on_host_objects()
    }

    /// Whether timestamps and durations are values of their own, as in `flow`, so that a host passes its dates as such.
    pub fn has_time(self) -> bool {
        self.language().has_time()
    }

    /// Whether every number in a result is a double, as in JavaScript, so that large integers are rounded.
    pub fn has_only_doubles(self) -> bool {
        self.language().json().doubles
    }

    /// The roots that [`Secrets::default`](crate::Secrets) names, but that are not secret in this dialect.
    #[doc(hidden)]
    pub fn public_roots(self) -> &'static [&'static str] {
        self.language().public_roots()
    }

    /// The built-in filters or functions, under the heading of their subject.
    pub fn functions(self) -> &'static [(&'static str, &'static [Function])] {
        self.language().functions()
    }

    /// A float as the dialect writes it in JSON, which for some is `2.0` and for others `2`.
    #[doc(hidden)]
    pub fn float_text(self, float: f64) -> String {
        let mut text = String::new();
        (self.language().json().float)(float, &mut text);
        text
    }

    /// A value as the dialect writes it in JSON, within the `result_bytes` of `limits`.
    #[doc(hidden)]
    pub fn json_text(self, value: &Data, limits: &Limits) -> Result<String, Error> {
        let mut text = String::new();
        Printer::new(
            &mut text,
            self.language().json(),
            &mut Meter::unmetered(limits),
        )
        .value(value.to_value())?;
        Ok(text)
    }

    /// The limits that an [`Engine`](crate::Engine) starts with. They differ only in `algal`'s budget.
    pub fn limits(self) -> Limits {
        Limits {
            fuel: self
                .language()
                .gate()
                .map_or(Limits::DEFAULT.fuel, |gate| gate.usual_fuel),
            ..Limits::DEFAULT
        }
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("dialect", name, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
