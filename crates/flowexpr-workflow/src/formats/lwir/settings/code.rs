//! Checks the settings of a `code.run` step: its entrypoint, its files and its sandbox.

use flowexpr::{Data, lwir};

use super::{SettingsChecker, text};
use crate::document::Site;
use crate::formats::lwir::{rules, spell};
use crate::lint::Rule;

impl<'d> SettingsChecker<'_, 'd> {
    pub(super) fn code(&mut self, step: &Site<'d>) {
        let Some(with) = self.object(&rules::INVALID_CODE, step, "with") else {
            return;
        };
        let entrypoint = text(&with, "entrypoint");
        if self.require(
            entrypoint.is_some(),
            &rules::MISSING_ENTRYPOINT,
            &with,
            &["entrypoint"],
            "the name of a file",
        ) {
            let is_valid = entrypoint.is_some_and(|name| is_safe(name) && name.ends_with(".ts"));
            self.require(
                is_valid,
                &rules::INVALID_ENTRYPOINT,
                &with,
                &["entrypoint"],
                "a relative path that ends in `.ts`",
            );
        }
        let files = with
            .get("files")
            .filter(|files| files.entries().next().is_some());
        self.require(
            files.is_some(),
            &rules::MISSING_FILES,
            &with,
            &["files"],
            "an object with at least one file",
        );
        if let Some(files) = files {
            let is_listed = with.str_at("entrypoint").is_none_or(|name| files.has(name));
            self.require(
                is_listed,
                &rules::INVALID_ENTRYPOINT,
                &with,
                &["entrypoint"],
                "one of the `files`",
            );
            for (name, file) in files.entries() {
                self.file(&files, name, &file);
            }
        }
        if !with.has("sandbox") {
            self.report(
                &rules::MISSING_SANDBOX,
                &with,
                &["sandbox"],
                "is needed, such as `{\"network\": \"deny\"}`",
            );
        }
        let Some(sandbox) = self.optional_object(&rules::INVALID_SANDBOX, &with, "sandbox") else {
            return;
        };
        for key in ["network", "env", "fs"] {
            let denies = |it: Site<'_>| it.as_str() == Some("deny") || it.as_bool() == Some(false);
            let is_denied = sandbox.get(key).map_or(key != "network", denies);
            self.require(
                is_denied,
                &rules::INVALID_SANDBOX,
                &sandbox,
                &[key],
                "`\"deny\"` or `false`",
            );
        }
    }

    fn file(&mut self, files: &Site<'d>, name: &str, file: &Site<'d>) {
        let mut report = |rule: &Rule, key: Option<&str>, message: String| {
            let site = key
                .and_then(|key| file.get(key))
                .unwrap_or_else(|| file.clone());
            // This is the one kind of path in which LWIR quotes a key.
            let path = format!("{}[{}]", spell(&files.path()), Data::from(name));
            self.diagnostics.report(rule, &site, message).path =
                key.map_or(path.clone(), |key| format!("{path}.{key}"));
        };
        if !is_safe(name) {
            report(
                &rules::INVALID_FILE_PATH,
                None,
                "a file's name must be a relative path without `.`, `..` or `\\`".into(),
            );
        }
        if !file.is_map() {
            return report(
                &rules::INVALID_FILE,
                None,
                "a file must be an object with `content` and `sha256`".into(),
            );
        }
        let digest = file.str_at("content").map(lwir::text_digest);
        if digest.is_none() {
            report(
                &rules::INVALID_FILE,
                Some("content"),
                "`content` must be a string".into(),
            );
        }
        let given = file.str_at("sha256").unwrap_or_default();
        let is_hex = |digits: &str| {
            digits.len() == 64
                && digits
                    .bytes()
                    .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        };
        if digest.as_deref().map_or(
            !given.strip_prefix("sha256:").is_some_and(is_hex),
            |digest| digest != given,
        ) {
            let demand = digest.map_or("`sha256:` and 64 hex digits".into(), |digest| {
                format!("`{digest}`, that of `content`")
            });
            report(
                &rules::INVALID_FILE_HASH,
                Some("sha256"),
                format!("`sha256` must be {demand}"),
            );
        }
    }
}

/// Whether a file of this name stays inside its sandbox.
fn is_safe(name: &str) -> bool {
    !name.contains(['\\', '\0']) && name.split('/').all(|part| !matches!(part, "" | "." | ".."))
}
