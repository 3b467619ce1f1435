//! The options that say what to mask.

use flowexpr::{Error, KeyPath, Secrets, Severity};
use flowexpr_workflow::{Scenario, Subject};

use crate::report::{self, Failure};

#[derive(clap::Args)]
pub struct SecretArgs {
    /// Mask this path and what is computed from it, besides `secrets` and `env`, as in inputs.token or rows[*].key
    #[arg(long, value_name = "PATH", value_parser = path)]
    secret: Vec<KeyPath>,
    /// Do not mask the roots `secrets` and `env`
    #[arg(long)]
    no_default_secrets: bool,
}

fn path(text: &str) -> Result<KeyPath, String> {
    text.parse().map_err(|error: Error| error.to_string())
}

impl SecretArgs {
    pub fn build(&self) -> Secrets {
        let roots = if self.no_default_secrets {
            Secrets::none()
        } else {
            Secrets::default()
        };
        self.secret.iter().cloned().fold(roots, Secrets::with)
    }

    /// Warns of each path that matches nothing in the scenario, and refuses one that no run could match.
    pub fn check(&self, subject: &Subject, scenario: &Scenario) -> Result<(), Failure> {
        let unmatched = Vec::from_iter(
            self.secret
                .iter()
                .filter_map(|path| scenario.unmatched_secret(subject, path)),
        );
        if let Some(error) = unmatched
            .iter()
            .find(|diagnostic| diagnostic.severity == Severity::Error)
        {
            return Err(Failure::unreadable(error, None));
        }
        report::warn(&unmatched, None, Clone::clone);
        Ok(())
    }
}
