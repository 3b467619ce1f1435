//! The parts of errors and diagnostics that are data: their details and their JSON forms.

use std::any::Any;
use std::ops::Range;

use super::Data;
use crate::error::diagnostic::{Diagnostic, Fix};
use crate::error::{Attachment, Error, ErrorKind};

impl Attachment for Data {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A map of the `fields` that have a value.
pub fn json_object<'k>(fields: impl IntoIterator<Item = (&'k str, Option<Data>)>) -> Data {
    Data::map(
        fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?))),
    )
}

impl Error {
    /// The error for passing a limit. `name` is its field in [`crate::Limits`], and `max` its value.
    #[cold]
    pub fn limit(cause: &str, name: &str, max: usize) -> Self {
        Self::new(
            ErrorKind::Limit,
            format!("{cause}: the limit `{name}` is {max}"),
        )
        .with_details([("what", Data::from(name)), ("max", Data::from(max as u64))])
    }

    /// A map of facts for programs, such as the limit that was passed.
    pub fn details(&self) -> Option<&Data> {
        self.attachment()?.downcast_ref()
    }

    pub(crate) fn with_details<'k>(
        self,
        details: impl IntoIterator<Item = (&'k str, Data)>,
    ) -> Self {
        self.with_attachment(Data::map(details))
    }

    /// The error as a map of `kind`, `phase` and `message`, and where they apply `code`, `span`, `path`, `help`, `fix`,
    /// `details` and `others`.
    pub fn to_json(&self) -> Data {
        let head = [
            ("kind", Some(self.kind().name().into())),
            ("code", self.code().map(Data::from)),
            ("phase", Some(self.phase().name().into())),
        ];
        let others = (!self.others().is_empty())
            .then(|| Data::list(self.others().iter().map(Self::to_json)));
        let tail = [("details", self.details().cloned()), ("others", others)];
        let place = self.diagnostic().json_fields(self.span().is_some());
        json_object(head.into_iter().chain(place).chain(tail))
    }
}

impl Diagnostic {
    /// The diagnostic as a map of `code`, `message` and `span`, and where they apply `path`, `help` and `fix`.
    pub fn to_json(&self) -> Data {
        json_object(
            [("code", Some(Data::from(&*self.code)))]
                .into_iter()
                .chain(self.json_fields(true)),
        )
    }

    /// What the JSON forms of errors and warnings have in common.
    fn json_fields(&self, placed: bool) -> [(&'static str, Option<Data>); 5] {
        let Self {
            message,
            help,
            span,
            path,
            fix,
            ..
        } = self;
        let pair = |span: &Range<usize>| {
            Data::list([span.start, span.end].map(|at| Data::from(at as u64)))
        };
        let edit = |fix: &Fix| {
            json_object([
                ("span", Some(pair(&fix.span))),
                ("replacement", Some(fix.replacement.as_str().into())),
                ("guess", self.fix_is_guess.then_some(true.into())),
            ])
        };
        [
            ("message", Some(message.as_str().into())),
            ("span", placed.then(|| pair(span))),
            (
                "path",
                (!path.0.is_empty()).then(|| path.to_string().into()),
            ),
            (
                "help",
                (!help.is_empty())
                    .then(|| Data::list(help.iter().map(|line| line.as_str().into()))),
            ),
            ("fix", fix.as_ref().map(edit)),
        ]
    }
}
