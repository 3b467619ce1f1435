//! What the commands on workflow files share: reading one, finding its dialect and profile, and checking it.

pub mod findings;
mod profiles;
pub mod repository;
pub mod scenario;
pub mod walk;

use std::borrow::Cow;
use std::sync::Arc;

use flowexpr::{Diagnostic, Dialect, Severity};
use flowexpr_workflow::internals::check_as;
use flowexpr_workflow::{BuiltinFormat, Detected, Finding, HostFormat, Profile, decode};
pub use profiles::{HostArgs, PROFILE_NAME, Profiles, folder_of, read_profile};

use crate::input::Input;
use crate::report::Failure;

/// UTF-16 takes at most twice the bytes of UTF-8, so a file of which this much was read is past the limit.
fn most_bytes(profile: &Profile) -> usize {
    let limit = profile.limits.document_bytes;
    limit.saturating_mul(2).saturating_add(4)
}

/// Checks `text` as the host's format, or as the `chosen` dialect, or as its content says, or else as its folder says.
pub fn check_text(
    input: &Input,
    text: &str,
    chosen: Option<Dialect>,
    host_format: Option<&HostFormat>,
    profile: &Profile,
) -> Detected {
    let detected = check_as(text, chosen, host_format, profile);
    match input {
        Input::File(file) if detected.dialect.is_none() && repository::is_run_by_github(file) => {
            check_as(text, Some(Dialect::Github), None, profile)
        }
        _ => detected,
    }
}

/// A file that has been checked.
pub struct CheckedFile {
    pub input: Input,
    pub text: String,
    pub byte_order_mark: Vec<u8>,
    /// A file that is malformed beyond recognition has no dialect, and then it has one finding.
    pub dialect: Option<Dialect>,
    pub profile: Arc<Profile>,
    pub findings: Vec<Finding>,
    /// Its format, if that is one of the host's own.
    pub host_format: Option<HostFormat>,
    /// The dialect that it was checked as, if that was not detected.
    chosen: Option<Dialect>,
}

impl CheckedFile {
    /// Reads and checks a file that the user named. Without a `dialect`, it must be recognised.
    pub fn named(
        input: Input,
        dialect: Option<Dialect>,
        profiles: &Profiles,
    ) -> Result<Self, Failure> {
        let (profile, format) = profiles.of(&input, dialect)?;
        let (workflow, undecodable) = Self::read(input, dialect, profile, format)?;
        if let Some(failure) = undecodable {
            return Err(failure);
        }
        match &workflow.findings[..] {
            [lone] if workflow.dialect.is_none() && lone.code() == "unrecognised" => {
                let message = format!("{} is no workflow file of a known format", workflow.input);
                let names = BuiltinFormat::all()
                    .map(|format| format.dialect().name())
                    .collect::<Vec<_>>()
                    .join("|");
                let help = vec![
                    format!("choose its dialect with `--dialect {names}`"),
                    "or describe its format in a `flowexpr.toml`".to_owned(),
                ];
                let mut refusal = Diagnostic::new(Severity::Error, "unrecognised", message);
                refusal.help = help;
                Err(Failure::unreadable(&refusal, None))
            }
            _ => Ok(workflow),
        }
    }

    /// Reads and checks a file that a search found. It gives `None` if that is no workflow, or not one of `dialect`.
    pub fn found_in_folder(
        input: Input,
        dialect: Option<Dialect>,
        profiles: &Profiles,
    ) -> Result<Option<Self>, Failure> {
        let (profile, format) = profiles.of(&input, None)?;
        let is_candidate = match &input {
            Input::File(file) => input.format().is_some() && !repository::is_passed_over(file),
            Input::Stdin => true,
        };
        if format.is_none() && !is_candidate {
            return Ok(None);
        }
        let (workflow, undecodable) = Self::read(input, None, profile, format)?;
        if workflow.dialect.is_none() || dialect.is_some() && workflow.dialect != dialect {
            return Ok(None);
        }
        undecodable.map_or(Ok(Some(workflow)), Err)
    }

    /// Reads and checks a file. Bytes that are not text matter only if it is a workflow, so their failure is returned
    /// beside it.
    fn read(
        input: Input,
        chosen: Option<Dialect>,
        profile: Arc<Profile>,
        host_format: Option<HostFormat>,
    ) -> Result<(Self, Option<Failure>), Failure> {
        let most_bytes = most_bytes(&profile);
        let bytes = input.bytes(most_bytes)?;
        let (text, undecodable) = match decode(&bytes) {
            Ok(text) => (text, None),
            Err(error) => {
                let is_cut_short = bytes.len() == most_bytes;
                (
                    encoding_rs::UTF_8.decode(&bytes).0,
                    (!is_cut_short).then(|| input.refuse_bytes(&error)),
                )
            }
        };
        let mark_length = encoding_rs::Encoding::for_bom(&bytes).map_or(0, |(_, length)| length);
        let mut workflow = Self {
            profile,
            host_format,
            input,
            text: Cow::into_owned(text),
            byte_order_mark: bytes[..mark_length].to_vec(),
            dialect: None,
            findings: Vec::new(),
            chosen,
        };
        workflow.check();
        Ok((workflow, undecodable))
    }

    /// Brings the findings up to date with the text.
    pub fn check(&mut self) {
        Detected {
            dialect: self.dialect,
            findings: self.findings,
            ..
        } = check_text(
            &self.input,
            &self.text,
            self.chosen,
            self.host_format.as_ref(),
            &self.profile,
        );
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }
}
