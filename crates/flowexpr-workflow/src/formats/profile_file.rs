//! Reads a `flowexpr.toml`. This needs the registry, since a format may have a table of its own there.

use flowexpr::{Error, Phase};

use super::BuiltinFormat;
use crate::document::ReadError;
use crate::document::text::decode;
use crate::profile::Profile;

impl Profile {
    /// Reads the text of a `flowexpr.toml`. Its filters can be checked against, but calling one is an error.
    ///
    /// ```
    /// let profile = flowexpr_workflow::Profile::parse("[roots]\nsecrets = 'map[string, string]'")?;
    /// assert_eq!(profile.roots[0].0, "secrets");
    /// # Ok::<(), flowexpr_workflow::ReadError>(())
    /// ```
    ///
    /// # Errors
    /// The first fault, such as an unknown key or a malformed type, with its place in `text`.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let takers = BuiltinFormat::all().filter(|format| format.0.takes_ops());
        Self::read(
            text,
            &takers
                .map(|format| format.dialect().name())
                .collect::<Vec<_>>(),
        )
    }
}

/// Decodes and parses a profile. The message of the error shows the faulty line, in a file that is called `name`.
pub fn parse_profile(file: &[u8], name: &str) -> Result<Profile, Error> {
    let refuse = |error: ReadError, text: &str| {
        Error::new(error.kind, error.diagnostic(text).render(Some(name), false))
            .in_phase(Phase::Check)
    };
    let text = decode(file).map_err(|error| refuse(error, ""))?;
    Profile::parse(&text).map_err(|error| refuse(error, &text))
}
