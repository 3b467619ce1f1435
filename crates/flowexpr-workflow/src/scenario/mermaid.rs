//! Writes a graph as a Mermaid flowchart.

use super::Subject;
use crate::runtime::{Report, Status};

const STYLES: [(Status, &str); 6] = [
    (Status::Pending, "fill:#fff,stroke:#bbb,color:#767676"),
    (
        Status::Skipped,
        "fill:#eee,stroke:#999,stroke-dasharray:4,color:#555",
    ),
    (Status::Completed, "fill:#dcf5e0,stroke:#1a7f37,color:#000"),
    (Status::Running, "fill:#fff4c2,stroke:#9a6700,color:#000"),
    (
        Status::Cancelled,
        "fill:#eee,stroke:#cf222e,stroke-dasharray:4,color:#555",
    ),
    (Status::Failed, "fill:#ffe0e0,stroke:#cf222e,color:#000"),
];

impl Subject {
    /// A Mermaid flowchart of the [`graph`](Self::graph). The edges that the run took are thick.
    pub fn to_mermaid(&self, report: &Report) -> String {
        let graph = self.graph(report);
        let mut chart = String::from("flowchart TD\n");
        for (number, (id, status)) in graph.steps.iter().enumerate() {
            let status = status.name();
            chart += &format!("  s{number}[\"{} ({status})\"]:::{status}\n", escape(id));
        }
        for way in &graph.ways {
            let line = if way.is_taken { "==>" } else { "-.->" };
            let label = escape(&way.jumps.join(", "));
            let label = if label.is_empty() {
                label
            } else {
                format!("|\"{label}\"|")
            };
            chart += &format!("  s{} {line}{label} s{}\n", way.from, way.to);
        }
        for (status, style) in STYLES
            .iter()
            .filter(|(status, _)| graph.steps.iter().any(|(_, used)| used == status))
        {
            chart += &format!("  classDef {} {style}\n", status.name());
        }
        chart
    }
}

/// Even between quotes Mermaid reads HTML, Markdown, icons and directives, so all but words become entity codes.
fn escape(text: &str) -> String {
    let chars: Vec<char> = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| chars.get(at))
            .is_some_and(|c| c.is_alphanumeric())
    };
    let escaped = chars.iter().enumerate().map(|(at, &c)| match c {
        _ if c.is_alphanumeric() || c == ' ' => c.to_string(),
        '_' | '-' | '.' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => c.to_string(),
        _ if c.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
        _ => format!("#{};", u32::from(c)),
    });
    // `direction LR` takes over its whole line, and Markdown makes a link of `www.`.
    escaped
        .collect::<String>()
        .replace("direction ", "direction#32;")
        .replace("www.", "www#46;")
}
