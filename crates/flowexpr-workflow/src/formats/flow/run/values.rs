//! Resolves the parameters, the delay and the output of a step, converts them to their types, and marks their secrets.

use std::sync::LazyLock;

use flowexpr::{Data, Secrets, Type};

use super::compile::{Definition, Expression};
use super::convert;
use super::environment::Environment;
use crate::document::{extended, key_path};
use crate::runtime::{Fault, Recorder, Resolved, StepRecorder};

static DURATION: LazyLock<Type> =
    LazyLock::new(|| Type::parse("duration").expect("the type is well formed"));

impl Definition {
    pub(super) fn resolve_value(
        &self,
        environment: &Environment<'_>,
        value: &Expression,
        step: &mut StepRecorder,
    ) -> Result<Resolved, Fault> {
        let resolved = environment.resolve(value, &mut step.recorder)?;
        // A value can hold earlier ones, so only here can data grow deeper and deeper.
        step.recorder.limit_depth(&resolved.value)?;
        let value = self.accept(resolved.value, &step.recorder)?;
        let is_converted = self.output.is_some() && !resolved.is_secret;
        Ok(if is_converted {
            Resolved::plain(value)
        } else {
            Resolved { value, ..resolved }
        })
    }

    /// Converts one output to its declared type, and has the report mask the secrets in it.
    pub(super) fn accept(&self, output: Data, recorder: &Recorder) -> Result<Data, Fault> {
        let path = ["steps", &self.id, "output"];
        if recorder.is_secret(&path) {
            let whole = if self.for_each.is_some() {
                Data::list([output.clone()])
            } else {
                output.clone()
            };
            recorder.learn_secrets(&path, &whole);
        }
        let Some(ty) = &self.output else {
            return Ok(output);
        };
        recorder.accept(&self.id, output, |output| {
            convert(Some(ty), output, || "the step's output".into())
        })
    }

    /// `output` for a place other than `steps.ID.output`, where the paths of its secrets would not cover it.
    pub(super) fn under_another_path(&self, output: Resolved, recorder: &Recorder) -> Resolved {
        let path = ["steps", &self.id, "output"];
        if !recorder.is_secret(&path) {
            return output;
        }
        let fingerprint = recorder.fingerprint(|prints| match self.for_each {
            Some(_) => {
                let whole = prints.at(&path, &Data::list([output.fingerprint().clone()]));
                prints.element(&whole, 0)
            }
            None => prints.at(&path, output.fingerprint()),
        });
        Resolved::secret(output.value, fingerprint)
    }
}

pub(super) fn resolve_params(
    environment: &Environment<'_>,
    params: &Expression,
    with: Option<&Type>,
    step: &mut StepRecorder,
) -> Result<Resolved, Fault> {
    let resolved = environment.resolve(params, &mut step.recorder)?;
    let (Some(ty), Some(given)) = (with, resolved.value.get("with")) else {
        return Ok(resolved);
    };
    let converted = convert(with, given, || "`with`".into())?;

    let public = if resolved.is_secret {
        resolved.shown.get("with").unwrap_or(given)
    } else {
        &converted
    };
    let shown = extended(
        &resolved.shown,
        [("with", step.recorder.mask_declared(ty, &converted, public))],
    );
    let value = extended(&resolved.value, [("with", converted)]);
    let fingerprint = step.recorder.fingerprint(|prints| {
        let secrets = Secrets::none().with_declared(&key_path(&["with"]), ty);
        prints.without(
            &secrets,
            if resolved.is_secret {
                resolved.fingerprint()
            } else {
                &value
            },
        )
    });
    Ok(Resolved {
        value,
        shown,
        fingerprint,
        ..resolved
    })
}

pub(super) fn resolve_delay(
    environment: &Environment<'_>,
    delay: &Expression,
    step: &mut StepRecorder,
) -> Result<Resolved, Fault> {
    let resolved = environment.resolve(delay, &mut step.recorder)?;
    match convert(Some(&DURATION), &resolved.value, || "`retry.delay`".into())? {
        Data::Duration(length) if length.0 < 0 => {
            Err(Fault::new("argument", "`retry.delay` is negative"))
        }
        delay => Ok(if resolved.is_secret {
            Resolved::secret(delay, None)
        } else {
            Resolved::plain(delay)
        }),
    }
}
