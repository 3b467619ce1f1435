//! What a host adds to the languages and the formats.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::{Data, Dialect, Engine, Error, Filter, Limits, Phase};
use flowexpr_workflow::{LocalFiles, Profile};

use crate::arguments::{NUL_TERMINATED, optional, required, setting, text};
use crate::failure::{Failure, answer, attempt};
use crate::features::PROFILES;

/// A host's own filters, ops and limits, and the rest of its profile. What is compiled with it keeps its own copy.
pub struct Host {
    pub profile: Profile,
}

impl Host {
    /// Gives the filters, roots and limits of the host to an engine that was made from `options`, whose own types and
    /// limits win.
    pub fn equip(&self, mut engine: Engine, options: &Data) -> Result<Engine, Error> {
        if PROFILES.is_on
            && matches!(engine.dialect(), Dialect::Flow | Dialect::FlowCore)
            && !self.profile.roots.is_empty()
        {
            let is_typed = |root: &str| {
                options
                    .get("types")
                    .is_some_and(|types| types.get(root).is_some())
            };
            engine = engine.with_types(
                self.profile
                    .roots
                    .iter()
                    .filter(|(root, _)| !is_typed(root))
                    .cloned(),
            );
        }
        let mut limits = self.profile.limits;
        // A dialect may have a default budget of its own.
        if limits.fuel == Limits::default().fuel {
            limits.fuel = engine.dialect().limits().fuel;
        }
        let limits = limits.with_options_for(
            engine.dialect(),
            options.get("limits").unwrap_or(&Data::Null),
        )?;
        Ok(self
            .profile
            .filters
            .iter()
            .cloned()
            .fold(engine.with_limits(limits), Engine::with_filter))
    }

    /// Adds a filter, in place of any of the same name, such as one whose signature the profile gave.
    pub fn add_filter(&mut self, filter: Filter) {
        self.profile
            .filters
            .retain(|other| other.name() != filter.name());
        self.profile.filters.push(filter);
    }
}

/// Reads the argument `name`, which is NULL or the text of a `flowexpr.toml`.
pub unsafe fn read_profile(name: &str, toml: *const c_char) -> Result<Profile, Error> {
    let Some(toml) = unsafe { optional(name, toml) }? else {
        return Ok(Profile::default());
    };
    PROFILES.require()?;
    Profile::parse(toml).map_err(|error| {
        Error::new(error.kind, format!("the argument `{name}`: {error}")).in_phase(Phase::Check)
    })
}

/// Makes a host. `profile` is NULL, or the TOML text of a host profile to start from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_new(
    profile: *const c_char,
    result: Option<&mut MaybeUninit<Option<Box<Host>>>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(Some(Box::new(Host {
            profile: unsafe { read_profile("profile", profile) }?,
        })))
    })
}

/// Adds an op that the steps of a `lemonade` recipe may name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_add_op(
    host: Option<&mut Host>,
    op: *const c_char,
) -> Option<Box<Failure>> {
    attempt(|| {
        required("host", host)?
            .profile
            .ops
            .push(unsafe { text("op", op, NUL_TERMINATED) }?.to_owned());
        Ok(())
    })
}

/// Changes the limits that a JSON object names, such as `{"tasks": 500}`. An error changes none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_set_limits(
    host: Option<&mut Host>,
    limits: *const c_char,
) -> Option<Box<Failure>> {
    attempt(|| {
        let profile = &mut required("host", host)?.profile;
        let changes = setting("limits", unsafe { text("limits", limits, NUL_TERMINATED) }?)?;
        profile.limits = profile.limits.with_options(&changes)?;
        Ok(())
    })
}

/// Supplies the repository's other files, which a `github` workflow may use, as a JSON object from the path of each to
/// its text. A path starts at the repository's root. They replace any earlier ones, and no other file then exists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_set_files(
    host: Option<&mut Host>,
    files: *const c_char,
) -> Option<Box<Failure>> {
    attempt(|| {
        let profile = &mut required("host", host)?.profile;
        let files = setting("files", unsafe { text("files", files, NUL_TERMINATED) }?)?;
        profile.files = LocalFiles::from_texts(&files)?;
        Ok(())
    })
}

/// Frees a host, which may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn flowexpr_host_free(host: Option<Box<Host>>) {
    drop(host);
}
