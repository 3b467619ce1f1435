//! The fields of an `http` step.

use flowexpr::Data;

use super::Checker;
use super::expressions::Vetted;
use super::fields::{expect, expect_string, given, is_among, name_at, required};
use crate::document::site::Site;
use crate::document::tree::{Content, Foreign, Node};

impl<'d> Checker<'_, 'd> {
    pub fn http(&mut self, step: &Site<'d>, at: usize) {
        if let Some(url) =
            required(self.diagnostics, step, "url", "step").filter(|url| expect_string(self.diagnostics, url))
        {
            self.template(&url, Some(at), Vetted::AtLoad);
        }
        if let Some(method) = step.get("method") {
            let fits = method.as_str().is_some_and(|method| !method.trim().is_empty());
            if expect(self.diagnostics, &method, fits, "a method such as 'GET'") {
                self.template(&method, Some(at), Vetted::Never);
            }
        }
        for field in ["headers", "params", "body"].into_iter().filter_map(|key| step.get(key)) {
            self.template(&field, Some(at), Vetted::AtLoad);
        }
        if let Some(format) = step.get("response_format") {
            expect(self.diagnostics, &format, is_among(&format, &["json", "raw", "full"]), "'json', 'raw' or 'full'");
        }
        if let Some(statuses) = given(step, "expected_status") {
            let fits = statuses.node.as_list().is_some_and(|statuses| statuses.iter().all(is_integer));
            expect(self.diagnostics, &statuses, fits, "a list that holds only integers");
        }
        if let Some(retries) = step.get("retries") {
            let fits = is_integer(retries.node) && self.magnitude(&retries).is_some_and(|count| count >= 0.0);
            expect(self.diagnostics, &retries, fits, "an integer of at least 0");
        }
        if let Some(timeout) = step.get("timeout_seconds") {
            let fits = self.magnitude(&timeout).is_some_and(|seconds| seconds > 0.0);
            expect(self.diagnostics, &timeout, fits, "a number above 0");
        }
    }

    /// A number, with infinity for one that is too large to hold.
    fn magnitude(&self, site: &Site<'d>) -> Option<f64> {
        match site.node.content() {
            Content::Scalar(Data::Int(number)) => Some(*number as f64),
            Content::Scalar(Data::Float(number)) => Some(*number),
            Content::Scalar(Data::BigInt(_)) | Content::Foreign(Foreign::Number) => {
                match name_at(self.diagnostics.document, site) {
                    text if text.eq_ignore_ascii_case(".nan") => None,
                    text if text.starts_with('-') => Some(f64::NEG_INFINITY),
                    _ => Some(f64::INFINITY),
                }
            }
            _ => None,
        }
    }
}

fn is_integer(node: &Node) -> bool {
    matches!(node.as_scalar(), Some(Data::Int(_) | Data::BigInt(_)))
}
