//! Mutations that keep JSON and YAML well formed, since most changes of bytes get no further than the reader.

use fastrand::Rng;
use flowexpr::Data;
use flowexpr_workflow::to_yaml;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

use crate::input::{SEPARATOR, read_yaml};

/// Defines a target whose input is [texts](crate::input::texts), with these mutations beside libFuzzer's own.
#[macro_export]
macro_rules! target_of_texts {
    ($examine:expr) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $examine(input));
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutation::mutate(buffer, size, most, seed)
        });
        libfuzzer_sys::fuzz_crossover!(|input: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::mutation::cross(input, donor, out, seed)
        });
    };
}

/// Changes the first `size` bytes of `buffer` and gives their new number.
pub fn mutate(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let changed = if rng.bool() {
        with_tree(&buffer[..size], &mut rng, |_, tree, rng| change(tree, rng))
    } else {
        None
    };
    changed
        .and_then(|input| put(&input, &mut buffer[..most]))
        .unwrap_or_else(|| fuzzer_mutate(buffer, size, most))
}

/// Writes `input` with a part of `donor` to `out`, and gives the number of bytes. Zero means that it gave up.
pub fn cross(input: &[u8], donor: &[u8], out: &mut [u8], seed: u32) -> usize {
    let crossed = with_tree(input, &mut Rng::with_seed(seed.into()), |at, tree, rng| {
        splice(
            tree,
            &parse(donor.split(|&byte| byte == SEPARATOR).nth(at)?)?.0,
            rng,
        )
    });
    crossed.and_then(|input| put(&input, out)).unwrap_or(0)
}

fn put(input: &[u8], out: &mut [u8]) -> Option<usize> {
    out.get_mut(..input.len())?.copy_from_slice(input);
    Some(input.len())
}

/// Parses one of the texts of `input`, calls `edit` with its position and its tree, and returns the changed input.
fn with_tree(
    input: &[u8],
    rng: &mut Rng,
    edit: impl FnOnce(usize, &mut Value, &mut Rng) -> Option<()>,
) -> Option<Vec<u8>> {
    let mut texts: Vec<_> = input.split(|&byte| byte == SEPARATOR).collect();
    let trees: Vec<_> = texts
        .iter()
        .enumerate()
        .filter_map(|(at, text)| Some((at, parse(text)?)))
        .collect();
    let (at, (mut tree, is_json)) = rng.choice(trees)?;
    edit(at, &mut tree, rng)?;
    let text = if is_json {
        tree.to_string()
    } else {
        to_yaml(&Data::copy_of(&tree).ok()?).ok()?
    };
    texts[at] = text.as_bytes();
    Some(texts.join(&SEPARATOR))
}

/// Parses a list or a map, and says whether it was written as JSON.
fn parse(text: &[u8]) -> Option<(Value, bool)> {
    let from_yaml =
        || serde_json::from_str(&read_yaml(str::from_utf8(text).ok()?)?.1.to_string()).ok();
    let parsed = serde_json::from_slice(text)
        .ok()
        .map(|tree| (tree, true))
        .or_else(|| Some((from_yaml()?, false)));
    parsed.filter(|(tree, _): &(Value, _)| tree.is_array() || tree.is_object())
}

/// A node of a tree: its JSON pointer, the nearest key above it, and its value.
type TreeNode<'t> = (String, &'t str, &'t Value);

fn nodes(tree: &Value) -> Vec<TreeNode<'_>> {
    let (mut nodes, mut next) = (vec![(String::new(), "", tree)], 0);
    while let Some((pointer, key, node)) = nodes.get(next).cloned() {
        let items = node.as_array().into_iter().flatten().enumerate();
        nodes.extend(items.map(|(at, item)| (format!("{pointer}/{at}"), key, item)));
        let entries = node.as_object().into_iter().flatten();
        nodes.extend(entries.map(|(key, value)| (format!("{pointer}/{key}"), key.as_str(), value)));
        next += 1;
    }
    nodes
}

/// Makes one random change to `tree`, or gives up.
fn change(tree: &mut Value, rng: &mut Rng) -> Option<()> {
    if rng.usize(..4) == 0 {
        return splice(tree, &tree.clone(), rng);
    }
    let [(pointer, ..), (_, _, other)] = [rng.choice(nodes(tree))?, rng.choice(nodes(tree))?];
    let (other, edge_values) = (
        other.clone(),
        [
            json!(null),
            json!(true),
            json!(""),
            json!([]),
            json!({}),
            json!(0),
        ],
    );
    match (rng.usize(..8), tree.pointer_mut(&pointer)?) {
        (0, node) => *node = other,
        (1, node) => *node = rng.choice(edge_values)?,
        (_, Value::String(text)) => *text = mutated(text),
        (2..5, Value::Array(items)) => drop(items.remove(rng.choice(0..items.len())?)),
        (_, Value::Array(items)) => rng.shuffle(items),
        (kind, Value::Object(map)) => {
            let key = rng.choice(map.keys())?.clone();
            match kind {
                2..5 => map.shift_remove(&key),
                _ => map.insert(mutated(&key), other),
            };
        }
        (_, scalar) => *scalar = serde_json::from_str(&mutated(&scalar.to_string())).ok()?,
    }
    Some(())
}

/// Moves a node of `donor`, or one of its members, to a similar place in `tree`.
fn splice(tree: &mut Value, donor: &Value, rng: &mut Rng) -> Option<()> {
    let (_, key, donated) = rng.choice(nodes(donor))?;
    let mut targets = nodes(tree);
    targets.retain(|&(_, other, node)| other == key && node.is_object() == donated.is_object());
    let (pointer, ..) = rng.choice(targets)?;
    match (rng.bool(), tree.pointer_mut(&pointer)?, donated) {
        (true, Value::Array(items), Value::Array(more)) => {
            items.insert(rng.usize(..=items.len()), rng.choice(more)?.clone())
        }
        (true, Value::Object(map), Value::Object(more)) => {
            map.extend(
                rng.choice(more)
                    .map(|(key, value)| (key.clone(), value.clone())),
            );
        }
        (_, node, _) => *node = donated.clone(),
    }
    Some(())
}

fn mutated(text: &str) -> String {
    const GROWTH: usize = 32;
    let (mut bytes, most) = (text.as_bytes().to_vec(), text.len() + GROWTH);
    bytes.resize(most, 0);
    let size = fuzzer_mutate(&mut bytes, text.len(), most);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}
