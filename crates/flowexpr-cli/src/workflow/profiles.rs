//! Finds the host profile of each workflow file.

use std::sync::Arc;

use flowexpr::{Dialect, Severity, suggest};
use flowexpr_workflow::{Profile, Rule};

use crate::input::Input;
use crate::report::Failure;

#[derive(clap::Args)]
pub struct HostArgs {
    /// Do not report the warnings with this code; can be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = warning_code)]
    allow: Vec<String>,
}

pub struct Profiles {
    plain: Arc<Profile>,
}

impl HostArgs {
    pub fn profiles(&self) -> Result<Profiles, Failure> {
        Ok(Profiles { plain: Arc::new(Profile { allow: self.allow.clone(), ..Profile::default() }) })
    }
}

impl Profiles {
    pub fn of(&self, _input: &Input) -> Result<Arc<Profile>, Failure> {
        Ok(self.plain.clone())
    }
}

fn warning_code(code: &str) -> Result<String, String> {
    let rules = || Rule::shared().iter().chain(Dialect::ALL.into_iter().flat_map(Rule::of));
    let warnings = || rules().filter(|rule| rule.severity == Severity::Warning).map(|rule| rule.code);
    if warnings().any(|known| known == code) {
        Ok(code.to_owned())
    } else if rules().any(|rule| rule.code == code) {
        Err("this is the code of an error, and only warnings can be allowed".into())
    } else {
        let suggestion = suggest::did_you_mean(code, warnings()).map(|near| format!("; {near}"));
        Err(format!("no warning has this code{}", suggestion.unwrap_or_default()))
    }
}
