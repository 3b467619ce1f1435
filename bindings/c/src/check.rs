//! The findings in a workflow file.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::{Data, Dialect, Error, Phase};
use flowexpr_workflow::internals::check_bytes;
use flowexpr_workflow::{Finding, Profile};

use crate::arguments::{bytes, optional};
use crate::failure::{Failure, answer};
use crate::text::Text;

/// Checks the content of a workflow file, and gives its findings as a JSON array. A bad file is no error, whatever its
/// bytes. `dialect` is NULL to detect it. `host` is NULL, or the TOML text of a host profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_check(
    file: *const c_char,
    length: usize,
    dialect: *const c_char,
    host: *const c_char,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        let file = unsafe { bytes("file", file, length) }?;
        let dialect: Option<Dialect> = unsafe { optional("dialect", dialect) }?.map(str::parse).transpose()?;
        let profile = unsafe { optional("host", host) }?.map(Profile::parse).transpose();
        let profile = profile
            .map_err(|error| Error::new(error.kind, format!("the argument `host`: {error}")).in_phase(Phase::Check))?;
        let findings = check_bytes(file, dialect, &profile.unwrap_or_default());
        Ok(Data::list(findings.iter().map(Finding::to_json)).into())
    })
}
