//! The findings in a workflow file.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use flowexpr::{Data, Error};
use flowexpr_workflow::Profile;
use flowexpr_workflow::internals::check_bytes;

use crate::arguments::{bytes, optional_dialect, required};
use crate::failure::{Failure, answer};
use crate::features::WORKFLOWS;
use crate::host::{Host, read_profile};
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
        Ok(unsafe { check(file, length, dialect, &read_profile("host", host)?) }?)
    })
}

/// As `flowexpr_check`, with all that has been added to `host`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn flowexpr_host_check(
    host: Option<&Host>,
    file: *const c_char,
    length: usize,
    dialect: *const c_char,
    result: Option<&mut MaybeUninit<Text>>,
) -> Option<Box<Failure>> {
    answer(result, || {
        Ok(unsafe { check(file, length, dialect, &required("host", host)?.profile) }?)
    })
}

unsafe fn check(
    file: *const c_char,
    length: usize,
    dialect: *const c_char,
    profile: &Profile,
) -> Result<Text, Error> {
    WORKFLOWS.require()?;
    let (file, dialect) = unsafe { (bytes("file", file, length)?, optional_dialect(dialect)?) };
    Ok(Data::list(
        check_bytes(file, dialect, profile)
            .iter()
            .map(|finding| finding.to_json_in(file)),
    )
    .into())
}
