//! Which ids the tasks of a document can have, such as `write#2/review@1`.

use std::collections::HashMap;

use flowexpr::Data;
use flowexpr::internals::suggest::quote;

use crate::document::Node;

/// The steps of a document that has no errors, by their ids.
pub struct TaskIds<'d> {
    is_version_2: bool,
    steps: HashMap<&'d str, Step<'d>>,
}

struct Step<'d> {
    group: Option<&'d str>,
    /// The numbers that follow its id, in order.
    counters: Vec<Counter>,
}

/// The number of an item, a round or an attempt, with the signs around it.
struct Counter {
    before: &'static str,
    first: usize,
    /// One past the last number.
    end: usize,
    after: &'static str,
}

impl<'d> TaskIds<'d> {
    pub fn of(top: &'d Node) -> Self {
        let is_version_2 = top.get("flow").and_then(Node::as_scalar) == Some(&Data::Int(2));
        let mut steps = HashMap::new();
        let mut lists = vec![(None, top)];
        while let Some((group, holder)) = lists.pop() {
            for step in holder
                .get("steps")
                .and_then(Node::as_list)
                .unwrap_or_default()
            {
                let id = step.get("id").and_then(Node::as_str).unwrap_or_default();
                let items = step.get("for_each").map(|items| Counter {
                    before: "[",
                    first: 0,
                    end: items.as_list().map_or(usize::MAX, <[_]>::len),
                    after: "]",
                });
                let up_to_max = |key, before| match step.get(key)?.get("max")?.as_scalar()? {
                    &Data::Int(max) if is_version_2 => Some(Counter {
                        before,
                        first: 1,
                        end: max as usize + 1,
                        after: "",
                    }),
                    _ => None,
                };
                let counters = [items, up_to_max("repeat", "#"), up_to_max("retry", "@")];
                steps.insert(
                    id,
                    Step {
                        group,
                        counters: counters.into_iter().flatten().collect(),
                    },
                );
                lists.extend(is_version_2.then_some((Some(id), step)));
            }
        }
        Self {
            is_version_2,
            steps,
        }
    }

    /// The step that `task` belongs to. If it names a step but cannot be one of its tasks, the error says which can.
    pub fn step_of(&self, task: &str) -> Result<String, Option<String>> {
        let id = match self.is_version_2 {
            true => task
                .rsplit('/')
                .next()
                .and_then(|segment| segment.split(['[', '#', '@']).next()),
            // Here an id may hold any sign, and only an item's number can follow it.
            false => task.rsplit_once('[').map(|(id, _)| id),
        };
        let id = id.filter(|id| self.steps.contains_key(id)).ok_or(None)?;
        let mut path: Vec<_> = std::iter::successors(Some(id), |id| self.steps[id].group).collect();
        path.reverse();
        let mut rest = Some(task);
        for (depth, id) in path.iter().enumerate() {
            rest = rest.and_then(|rest| {
                if depth == 0 {
                    Some(rest)
                } else {
                    rest.strip_prefix('/')
                }?
                .strip_prefix(id)
            });
            rest = self.steps[id]
                .counters
                .iter()
                .fold(rest, |rest, counter| counter.strip_from(rest?));
        }
        if rest == Some("") {
            return Ok(id.to_owned());
        }
        let spell = |number: fn(&Counter) -> String| {
            let segment = |id: &&str| {
                let counters = self.steps[id].counters.iter();
                counters.fold((*id).to_owned(), |text, counter| {
                    text + counter.before + &number(counter) + counter.after
                })
            };
            quote(&path.iter().map(segment).collect::<Vec<_>>().join("/"))
        };
        let first = spell(|counter| counter.first.to_string());
        let last = spell(|it| {
            if it.end == usize::MAX {
                "N".into()
            } else {
                it.end.saturating_sub(1).to_string()
            }
        });
        Err(Some(if first == last {
            format!("the task of that step is {first}")
        } else {
            format!("the tasks of that step go from {first} to {last}")
        }))
    }
}

impl Counter {
    /// What is left of `text` after a number that this counter can have.
    fn strip_from<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = text.strip_prefix(self.before)?;
        let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let number: usize = digits.parse().ok()?;
        rest.strip_prefix(self.after)
            .filter(|_| (self.first..self.end).contains(&number) && digits == number.to_string())
    }
}
