//! The options that say what to mask.

use flowexpr::{Error, KeyPath, Secrets};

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
        let roots = if self.no_default_secrets { Secrets::none() } else { Secrets::default() };
        self.secret.iter().cloned().fold(roots, Secrets::with)
    }
}
