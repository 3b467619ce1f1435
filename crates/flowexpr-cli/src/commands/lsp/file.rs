//! A file that is open in the editor.

use std::sync::Arc;

use flowexpr::Dialect;
use flowexpr_workflow::internals::check_as;
use flowexpr_workflow::{Detected, FileAssistant, Finding, HostFormat, Profile};
use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};

use super::lines::Lines;
use super::uri;
use crate::input::Input;
use crate::report::Failure;
use crate::workflow::HostArgs;

pub struct File {
    pub uri: Uri,
    pub version: i32,
    pub lines: Lines,
    /// A file that is no workflow has none.
    pub findings: Vec<Finding>,
    pub is_published: bool,
    is_checked: bool,
    /// A file that has no path counts as in the current folder, as standard input does.
    input: Input,
    is_json_or_yaml: bool,
    /// The last profile that could be read, with the host's format of this file if it has one.
    profile: Option<(Arc<Profile>, Option<HostFormat>)>,
    kind: FileKind,
}

#[derive(Clone, Copy)]
enum FileKind {
    /// It has never been readable.
    Unknown,
    CheckedFile(Dialect),
    Other,
}

impl File {
    pub fn open(
        TextDocumentItem {
            uri,
            language_id,
            version,
            text,
        }: TextDocumentItem,
    ) -> Self {
        let (input, language) = (
            uri::to_path(&uri).map_or(Input::Stdin, Input::File),
            language_id.to_string(),
        );
        Self {
            is_json_or_yaml: input.format().is_some()
                || language.starts_with("json")
                || language.starts_with("yaml"),
            uri,
            version,
            lines: Lines::new(text),
            findings: Vec::new(),
            is_published: false,
            is_checked: false,
            input,
            profile: None,
            kind: FileKind::Unknown,
        }
    }

    pub fn change(&mut self, version: i32, changes: Vec<Change>) {
        for change in changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    self.lines.replace(part.range, &part.text)
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => {
                    self.lines = Lines::new(whole.text)
                }
            }
        }
        self.version = version;
        self.invalidate();
    }

    /// Marks the file as one to check and publish again.
    pub fn invalidate(&mut self) {
        (self.is_checked, self.is_published) = (false, false);
    }

    /// Brings the findings up to date. The profile is read anew each time, and if it has a fault the last one serves.
    pub fn check(&mut self, host: &HostArgs, chosen: Option<Dialect>) -> Result<(), Failure> {
        if std::mem::replace(&mut self.is_checked, true) {
            return Ok(());
        }
        let outcome = host
            .profiles()
            .and_then(|profiles| profiles.of(&self.input, chosen));
        let outcome = outcome.map(|found| self.profile = Some(found));
        (self.kind, self.findings) = self.examine(chosen);
        outcome
    }

    /// Works out whether the file is a workflow, and checks it if so.
    fn examine(&self, chosen: Option<Dialect>) -> (FileKind, Vec<Finding>) {
        let Some((profile, format)) = self
            .profile
            .as_ref()
            .filter(|(_, format)| format.is_some() || self.is_json_or_yaml)
        else {
            return (FileKind::Other, Vec::new());
        };
        let Detected {
            dialect, findings, ..
        } = check_as(self.lines.text(), chosen, format.as_ref(), profile);
        match (dialect, self.kind) {
            (Some(dialect), _) => (FileKind::CheckedFile(dialect), findings),
            _ if findings
                .iter()
                .any(|finding| finding.code() == "unrecognised") =>
            {
                (FileKind::Other, Vec::new())
            }
            // Text that cannot be read stays what it was.
            (None, FileKind::CheckedFile(_)) => (self.kind, findings),
            (None, _) => (self.kind, Vec::new()),
        }
    }

    pub fn assistant(&self) -> Option<FileAssistant<'_>> {
        match (self.profile.as_ref()?, self.kind) {
            ((profile, Some(format)), _) => Some(FileAssistant::for_host_file(format, profile)),
            ((profile, None), FileKind::CheckedFile(dialect)) => {
                Some(FileAssistant::new(dialect, profile))
            }
            ((profile, None), FileKind::Unknown) => Some(FileAssistant::new(None, profile)),
            (_, FileKind::Other) => None,
        }
    }
}
