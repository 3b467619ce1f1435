//! A value of a run, in the forms that the host, the report and the journal need.

use flowexpr::{Data, Secrets};

#[derive(Clone)]
pub(crate) struct Resolved {
    pub value: Data,
    /// The value with its secrets masked.
    pub shown: Data,
    pub is_secret: bool,
    /// What tells a value with secrets from others. Only a run with a journal works it out.
    pub fingerprint: Option<Data>,
}

impl Resolved {
    /// A value that holds no secret.
    pub fn plain(value: Data) -> Self {
        Self {
            shown: value.clone(),
            value,
            is_secret: false,
            fingerprint: None,
        }
    }

    /// A value that is secret as a whole.
    pub fn secret(value: Data, fingerprint: Option<Data>) -> Self {
        Self {
            value,
            shown: Secrets::MASK.into(),
            is_secret: true,
            fingerprint,
        }
    }

    /// The value that `build` makes of `parts`. It is given the function that picks one form of a part.
    pub fn built<'p>(
        mut parts: impl Iterator<Item = &'p Self> + Clone,
        build: impl Fn(fn(&Self) -> &Data) -> Data,
    ) -> Self {
        let value = build(|part| &part.value);
        if parts.clone().all(|part| !part.is_secret) {
            return Self::plain(value);
        }
        let fingerprint = parts
            .any(|part| part.fingerprint.is_some())
            .then(|| build(Self::fingerprint));
        Self {
            value,
            shown: build(|part| &part.shown),
            is_secret: true,
            fingerprint,
        }
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::built(items.iter(), |form| {
            Data::list(items.iter().map(|item| form(item).clone()))
        })
    }

    pub fn map<const N: usize>(entries: [(&str, Self); N]) -> Self {
        let parts = entries.iter().map(|(_, entry)| entry);
        Self::built(parts, |form| {
            Data::map(
                entries
                    .iter()
                    .map(|(key, entry)| (key, form(entry).clone())),
            )
        })
    }

    /// The form that a journal may depend on, which no secret goes into.
    pub fn fingerprint(&self) -> &Data {
        self.fingerprint.as_ref().unwrap_or(if self.is_secret {
            &self.shown
        } else {
            &self.value
        })
    }
}
