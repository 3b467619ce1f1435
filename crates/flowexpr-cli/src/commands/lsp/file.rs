//! A file that is open in the editor.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use flowexpr::{Completion, Diagnostic, Dialect};
use flowexpr_workflow::internals::without_bom;
use flowexpr_workflow::{Detected, FileAssistant, Finding, Format, HostFormat, Profile};
use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};

use super::lines::Lines;
use super::{edits, scenario};
use crate::input::Input;
use crate::report::Failure;
use crate::uri;
use crate::workflow::{HostArgs, check_text};

/// What the answers about a file depend on, beside its own text and the disk.
pub struct Surroundings<'s> {
    pub host: &'s HostArgs,
    /// The dialect that `--dialect` names.
    pub dialect: Option<Dialect>,
    pub open_files: &'s HashMap<Uri, File>,
}

impl Surroundings<'_> {
    /// The text that the editor has for the file at `path`.
    pub fn open_text(&self, path: &Path) -> Option<&str> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let wanted = real(path);
        let mut files = self.open_files.values();
        let file =
            files.find(|file| matches!(&file.input, Input::File(path) if real(path) == wanted))?;
        Some(file.lines.text())
    }
}

/// A finding in a workflow, or a misfit in a scenario. Its spans count from after a byte order mark.
pub struct Problem {
    pub diagnostic: Diagnostic,
    pub fix_is_safe: bool,
}

pub struct File {
    pub uri: Uri,
    pub version: i32,
    pub lines: Lines,
    /// A file that is neither a workflow nor a scenario has none.
    pub problems: Vec<Problem>,
    /// What was wrong with its profile when that was last read.
    pub profile_fault: Option<String>,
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
    /// It is JSON or YAML, and may yet become a workflow.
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
            uri::to_path(&uri.0).map_or(Input::Stdin, Input::File),
            language_id.to_string(),
        );
        Self {
            is_json_or_yaml: input.format().is_some()
                || language.starts_with("json")
                || language.starts_with("yaml"),
            uri,
            version,
            lines: Lines::new(text),
            problems: Vec::new(),
            profile_fault: None,
            is_published: false,
            is_checked: false,
            input,
            profile: None,
            kind: FileKind::Unknown,
        }
    }

    pub fn change(&mut self, version: i32, changes: Vec<Change>) {
        self.lines = Lines::new(edits::apply(self.lines.text(), changes));
        self.version = version;
        self.invalidate();
    }

    /// Marks the file as one to check and publish again.
    pub fn invalidate(&mut self) {
        (self.is_checked, self.is_published) = (false, false);
    }

    pub fn is_scenario(&self) -> bool {
        self.input.is_scenario()
    }

    /// Brings the problems up to date. The profile is read anew each time, and if it has a fault the last one serves.
    pub fn check(&mut self, around: &Surroundings<'_>) {
        if std::mem::replace(&mut self.is_checked, true) {
            return;
        }
        let problem = |diagnostic, fix_is_safe| Problem {
            diagnostic,
            fix_is_safe,
        };
        if self.is_scenario() {
            let found = scenario::problems(&self.input, self.lines.text(), around);
            self.problems = found.into_iter().map(|it| problem(it, false)).collect();
            return;
        }
        let found = around
            .host
            .profiles()
            .and_then(|profiles| profiles.of(&self.input, around.dialect));
        self.profile_fault = found.as_ref().err().map(Failure::in_one_line);
        self.profile = found.ok().or(self.profile.take());
        let (kind, findings) = self.examine(around.dialect);
        self.kind = kind;
        self.problems = findings
            .into_iter()
            .map(|it| problem(it.diagnostic, it.fix_is_safe))
            .collect();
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
        } = check_text(
            &self.input,
            self.lines.text(),
            chosen,
            format.as_ref(),
            profile,
        );
        match (dialect, self.kind) {
            (Some(dialect), _) => (FileKind::CheckedFile(dialect), findings),
            _ if findings
                .iter()
                .any(|finding| finding.code() == "unrecognised") =>
            {
                (FileKind::Unknown, Vec::new())
            }
            // Text that cannot be read stays what it was.
            (None, FileKind::CheckedFile(_)) => (self.kind, findings),
            (None, _) => (self.kind, Vec::new()),
        }
    }

    /// All that may stand at `offset`.
    pub fn completions(&self, offset: usize, around: &Surroundings<'_>) -> Vec<Completion> {
        let text = self.lines.text();
        // Before its first brace, a file of JSON would be offered the keys of YAML.
        if self.input.format() == Some(Format::Json)
            && !without_bom(text).trim_start().starts_with('{')
        {
            Vec::new()
        } else if self.is_scenario() {
            scenario::completions(&self.input, text, offset, around)
        } else {
            self.assistant()
                .map_or_else(Vec::new, |assistant| assistant.complete(text, offset))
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
