//! The workflow commands by which GitHub Actions annotates a line.

use flowexpr_workflow::{Finding, Position};

use super::{full_message, level};

pub(super) fn annotation(file: &str, finding: &Finding) -> String {
    let Position { line, column } = finding.position;
    let (file, title, message) = (
        property(file),
        property(finding.code()),
        data(&full_message(finding)),
    );
    format!(
        "::{} file={file},line={line},col={column},title={title}::{message}\n",
        level(finding)
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
