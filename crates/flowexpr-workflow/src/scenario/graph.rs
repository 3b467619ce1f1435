//! A workflow as a Mermaid flowchart, with the path that a run took.

use std::collections::HashSet;

use flowexpr::Dialect;
use indexmap::IndexMap;

use super::Subject;
use crate::{Report, Status};

const STYLES: [(Status, &str); 5] = [
    (Status::Pending, "fill:#fff,stroke:#bbb,color:#767676"),
    (Status::Skipped, "fill:#eee,stroke:#999,stroke-dasharray:4,color:#555"),
    (Status::Completed, "fill:#dcf5e0,stroke:#1a7f37,color:#000"),
    (Status::Running, "fill:#fff4c2,stroke:#9a6700,color:#000"),
    (Status::Failed, "fill:#ffe0e0,stroke:#cf222e,color:#000"),
];

/// All the ways from one step to another.
#[derive(Default)]
struct Arrow<'o> {
    is_plain: bool,
    jumps: Vec<&'o str>,
}

impl Subject {
    /// A Mermaid flowchart. Each step has its status in `report`, and the ways that the run took are thick.
    pub fn to_mermaid(&self, report: &Report) -> String {
        let outline = self.outline();
        // A step with several runs shows the status that is latest in `STYLES`.
        let mut ranks: IndexMap<&str, usize> = outline.steps.iter().map(|step| (step.id.as_str(), 0)).collect();
        let (mut reached, mut departures) = (HashSet::new(), HashSet::new());
        for step in &report.steps {
            let rank = ranks.entry(&step.name).or_default();
            *rank = STYLES.iter().position(|(status, _)| *status == step.status).unwrap_or_default().max(*rank);
            let is_passed_over = step.status == Status::Skipped && step.conditions.is_empty();
            if step.status != Status::Pending && !is_passed_over {
                reached.insert(step.name.as_str());
                departures.insert((step.name.as_str(), step.next.as_deref()));
                // A pipeline comes back from the branch of a condition, and goes on in order.
                departures.extend((self.dialect() == Dialect::Pyconveyor).then_some((step.name.as_str(), None)));
            }
        }
        let mut arrows = IndexMap::<(&str, &str), Arrow<'_>>::new();
        for edge in &outline.edges {
            let arrow = arrows.entry((&edge.from, &edge.to)).or_default();
            arrow.is_plain |= edge.jump.is_none();
            arrow.jumps.extend(edge.jump.as_deref());
        }

        let mut chart = String::from("flowchart TD\n");
        for (number, (id, &rank)) in ranks.iter().enumerate() {
            let status = STYLES[rank].0.name();
            chart += &format!("  s{number}[\"{} ({status})\"]:::{status}\n", escape(id));
        }
        for ((from, to), arrow) in arrows {
            let Some((start, end)) = ranks.get_index_of(from).zip(ranks.get_index_of(to)) else { continue };
            let went_on = arrow.is_plain && departures.contains(&(from, None)) && reached.contains(to);
            let line = if went_on || departures.contains(&(from, Some(to))) { "==>" } else { "-.->" };
            let label = escape(&arrow.jumps.join(", "));
            let label = if label.is_empty() { label } else { format!("|\"{label}\"|") };
            chart += &format!("  s{start} {line}{label} s{end}\n");
        }
        let used: HashSet<_> = ranks.values().collect();
        for (_, (status, style)) in STYLES.iter().enumerate().filter(|(rank, _)| used.contains(rank)) {
            chart += &format!("  classDef {} {style}\n", status.name());
        }
        chart
    }
}

/// Even between quotes Mermaid reads HTML, Markdown, icons and directives, so all but words become entity codes.
fn escape(text: &str) -> String {
    let chars: Vec<char> = text.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let escaped = chars.iter().enumerate().map(|(at, &c)| match c {
        _ if c.is_alphanumeric() || c == ' ' => c.to_string(),
        '_' | '-' | '.' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => c.to_string(),
        _ if c.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
        _ => format!("#{};", u32::from(c)),
    });
    // `direction LR` takes over its whole line, and Markdown makes a link of `www.`.
    escaped.collect::<String>().replace("direction ", "direction#32;").replace("www.", "www#46;")
}
