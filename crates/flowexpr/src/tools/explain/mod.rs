//! Explains why a program gave what it gave, without showing a secret.
//!
//! `instrument` copies the tree with probes, `trace` records what they see in one run, and `reason`
//! and `layout` word the summary and the tree of values. Secrets are hidden twice: `redact` and the
//! trace leave out what is tainted, and `texts` masks the text of a secret wherever else it appears.

mod excerpt;
mod instrument;
mod layout;
mod masker;
mod reason;
mod redact;
mod search;
mod texts;
mod trace;

use std::fmt;
use std::sync::{Arc, Mutex};

use instrument::SharedTracer;
use layout::{PartBuilder, ShownPart};
pub use masker::Masker;
use reason::Reasons;
pub use texts::SecretTexts;
use trace::{Observed, Tracer};

use crate::analysis::{Secrets, Taint, Taints};
use crate::error::Error;
use crate::program::Program;
use crate::program::input::Input;
use crate::runtime::Scratch;
use crate::value::errors::json_object;
use crate::value::{Data, ToValue};

/// One run of a program, with the value of each sub-expression.
///
/// `{}` prints the [summary](Self::summary) over a tree of the values. Secrets are masked in all that it prints
/// and gives, except in [`result`](Self::result).
#[derive(Clone)]
pub struct Explanation {
    result: Result<Data, Error>,
    masked: Result<Data, Error>,
    fuel: u64,
    has_read_secret: bool,
    /// The start of the masked value, as JSON.
    shown: Option<String>,
    summary: String,
    parts: Vec<ShownPart>,
}

impl Program {
    /// Runs the program and tells how it went. The value, the error and the fuel are those of [`run`](Self::run).
    pub fn explain<'a>(&self, context: impl Into<Input<'a>>, secrets: &Secrets) -> Explanation {
        let context = context.into();
        let mut texts = SecretTexts::default();
        let secrets = &*self.all_secrets(secrets);
        if !secrets.is_empty() {
            context.inspect(|context| texts.search(context, Some(secrets)));
        }
        Explanation::new(self, context, secrets, &texts)
    }

    /// As [`explain`](Self::explain), for a host that keeps the text of its secrets. The context is not searched
    /// for more.
    pub fn explain_with<'a>(
        &self,
        context: impl Into<Input<'a>>,
        secrets: &Secrets,
        texts: &SecretTexts,
    ) -> Explanation {
        Explanation::new(self, context.into(), &self.all_secrets(secrets), texts)
    }
}

/// Runs an instrumented copy of `program`. Returns the trace, the result and the fuel burned.
fn run_traced(
    program: &Program,
    context: Input<'_>,
    taints: &Taints,
    texts: &SecretTexts,
) -> (SharedTracer, Result<Data, Error>, u64) {
    let compiled = program.compiled();
    let tracer = Arc::new(Mutex::new(Tracer::new(
        compiled.language.json(),
        texts.clone(),
    )));
    let (copy, sites) = instrument::instrument(&compiled.root, taints, &tracer);
    instrument::lock(&tracer).sites = sites;
    let instrumented = program.with_root(copy);
    Scratch::with(|scratch| {
        let outcome = instrumented.run(context, scratch);
        (
            tracer,
            outcome.result.and_then(|value| program.to_data(value)),
            outcome.fuel,
        )
    })
}

/// Masks the parts of `result`, which `program` gave on `context`, that come from a member which its
/// record does not list. Returns `None` if there are no such parts. Only the data can tell, so the
/// program is run again.
pub fn mask_unlisted(program: &Program, context: Input<'_>, result: &Data) -> Option<Data> {
    let (tracer, outcome, _) = run_traced(
        program,
        context,
        &Taints::default(),
        &SecretTexts::default(),
    );
    let tainted = &instrument::lock(&tracer).from_unlisted;
    match outcome {
        Ok(_) if tainted.is_empty() => None,
        Ok(_) => Some(redact::mask(&program.compiled().root, result, tainted)),
        // A run that was cut short has not shown which parts are public.
        Err(_) => Some(Secrets::MASK.into()),
    }
}

impl Explanation {
    fn new(program: &Program, context: Input<'_>, secrets: &Secrets, texts: &SecretTexts) -> Self {
        let compiled = program.compiled();
        let taints = Taints::of(&compiled.root, secrets);
        let style = compiled.language.json();
        let (tracer, result, fuel) = run_traced(program, context, &taints, texts);
        let Tracer {
            sites,
            root,
            has_read_secret,
            from_unlisted,
            ..
        } = &*instrument::lock(&tracer);
        let is_secret = root
            .as_ref()
            .is_some_and(|root| root.seen == Observed::Secret);
        let masked = match &result {
            Ok(_) if root.as_ref().is_some_and(|root| root.reads_unlisted) => {
                Ok(Secrets::MASK.into())
            }
            Ok(value) if is_secret => Ok(redact::mask(&compiled.root, value, &taints)),
            Err(error) if *has_read_secret => Err(redact::censor(&compiled.root, error, |link| {
                taints.get(link.id) != Taint::Clear || !from_unlisted.is_empty()
            })),
            public => public.clone(),
        };
        let masked = masked
            .map(|value| texts.mask_data(&value))
            .map_err(|error| texts.mask_error(&error));
        let shown = masked.as_ref().ok().map(|value| match value {
            Data::Str(_) if is_secret => Secrets::MASK.to_owned(),
            _ => excerpt::value(value.to_value(), style, texts),
        });
        let reasons = Reasons {
            sites,
            sources: &compiled.sources,
            texts,
        };
        let summary = match (&masked, root.as_ref().zip(shown.as_ref())) {
            (Err(error), _) => reasons.of_error(root.as_ref(), error),
            (_, evaluated) => evaluated
                .map(|(root, shown)| reasons.of_value(root, shown))
                .unwrap_or_default(),
        };
        let parts = root
            .as_ref()
            .map(|root| PartBuilder::of(root, sites, &compiled.sources, texts))
            .unwrap_or_default();
        Self {
            result,
            masked,
            fuel,
            has_read_secret: *has_read_secret,
            shown,
            summary,
            parts,
        }
    }

    /// The value or the error as it is, for the host to act on. It may hold secrets.
    pub fn result(&self) -> Result<&Data, &Error> {
        self.result.as_ref()
    }

    /// The value or the error as it may be shown.
    pub fn masked_result(&self) -> Result<&Data, &Error> {
        self.masked.as_ref()
    }

    /// The fuel burned, also by a run that failed.
    pub fn fuel(&self) -> u64 {
        self.fuel
    }

    /// One line with the part that decided, such as "false because `score > 0.8` is false: `score` is 0.62".
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// `summary`, `value` or `error`, `parts`, and `fuel` unless that could tell the size of a secret.
    pub fn to_json(&self) -> Data {
        json_object([
            ("summary", Some(self.summary().into())),
            ("value", self.shown.as_deref().map(Data::from)),
            ("error", self.masked.as_ref().err().map(Error::to_json)),
            ("fuel", (!self.has_read_secret).then(|| self.fuel.into())),
            (
                "parts",
                Some(Data::list(self.parts.iter().map(ShownPart::to_json))),
            ),
        ])
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.parts
            .iter()
            .try_for_each(|part| f.write_str("\n").and_then(|()| part.write("", f)))
    }
}

/// As `{}`, so that a log of it holds no secret.
impl fmt::Debug for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
