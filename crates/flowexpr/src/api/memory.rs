//! How much memory a program holds, so that a host can bound a cache of them in bytes.

use std::collections::HashSet;
use std::sync::Arc;

use crate::error::Diagnostic;
use crate::ir::plan::Shortcut;
use crate::ir::{Expr, Link, Op, Payload};
use crate::program::{Compiled, Program};
use crate::types::{Assertion, Type, TypeGraph, TypeNode};
use crate::value::{Data, Key, Name};

/// What a node may hold beside itself: its box, its part of a guard and of a projection, and the allocator's headers.
const NODE_EXTRA: usize = 128;
/// A program holds its tree as it was parsed and as it was optimized. The two share their keys, constants and payloads.
const TREES: usize = 2;

impl Program {
    /// An estimate of the bytes that it keeps alive: its tree, constants, declared types and compiled patterns.
    ///
    /// A pattern counts with all that one thread's searches may come to cache, so the figure does not grow with use.
    pub fn memory_usage(&self) -> usize {
        let compiled = self.compiled();
        let mut counter = MemoryCounter {
            bytes: size_of::<Compiled>(),
            graphs: HashSet::new(),
        };
        // The text is held once more as the keys and literal parts of the tree, and once for the warnings.
        counter.bytes += 3 * compiled.sources.bytes();
        counter.bytes += compiled.warnings.len() * (size_of::<Diagnostic>() + NODE_EXTRA);
        for (_, declared) in compiled.types.iter().flat_map(|types| types.iter()) {
            counter.add_type(declared);
        }
        // The figure must not grow with use, so constants that may be large are folded now.
        let tree = if compiled.root.walk().any(may_fold_to_large_value) {
            compiled.optimized()
        } else {
            &compiled.root
        };
        for expr in tree.walk() {
            counter.add_node(expr);
        }
        counter.bytes
    }
}

/// Only a call can give a constant that is larger than its source, and a call on a path is never constant.
fn may_fold_to_large_value(expr: &Expr) -> bool {
    matches!(&expr.op, Op::Chain(chain) if !matches!(chain.first.op, Op::Path(_)))
}

/// A running total of the bytes that a program holds.
struct MemoryCounter {
    bytes: usize,
    /// Types share their graphs, and each is counted once.
    graphs: HashSet<*const TypeGraph>,
}

impl MemoryCounter {
    fn add_node(&mut self, expr: &Expr) {
        self.bytes += TREES * (size_of::<Expr>() + NODE_EXTRA);
        if let Some(Shortcut::Constant(folded)) = &expr.shortcut {
            self.bytes += data_bytes(&folded.value);
        }
        match &expr.op {
            Op::Const(data) => self.bytes += data_bytes(data),
            Op::Path(path) => self.bytes += path.keys.len() * size_of::<Key>(),
            Op::Chain(chain) => chain.links.iter().for_each(|link| self.add_link(link)),
            _ => {}
        }
    }

    fn add_link(&mut self, link: &Link) {
        self.bytes += TREES * (size_of::<Link>() + NODE_EXTRA);
        match &link.payload {
            Payload::Pattern(pattern) => self.bytes += pattern.memory_usage(),
            Payload::Returns(returns) => self.add_type(returns),
            Payload::Extension(filter) => filter
                .args
                .iter()
                .chain([&filter.input, &filter.returns])
                .for_each(|declared| self.add_type(declared)),
            _ => {}
        }
    }

    fn add_type(&mut self, declared: &Type) {
        if self.graphs.insert(Arc::as_ptr(&declared.graph)) {
            self.bytes += declared.graph.nodes.iter().map(type_bytes).sum::<usize>();
        }
    }
}

fn type_bytes(node: &TypeNode) -> usize {
    let held: usize = match node {
        TypeNode::Enum(members) => members.iter().map(data_bytes).sum(),
        TypeNode::Map(map) => map
            .patterns
            .iter()
            .map(|(pattern, _)| pattern.memory_usage())
            .sum(),
        TypeNode::Assert(assertion) if let Assertion::Pattern(pattern) = &**assertion => {
            pattern.memory_usage()
        }
        _ => 0,
    };
    size_of::<TypeNode>() + NODE_EXTRA + held
}

fn data_bytes(data: &Data) -> usize {
    let entry_bytes =
        |(key, value): (&str, &Data)| size_of::<Name>() + key.len() + data_bytes(value);
    let held = match data {
        Data::Str(text) => 32 + text.len(),
        Data::List(items) => NODE_EXTRA + items.iter().map(data_bytes).sum::<usize>(),
        Data::Map(entries) => NODE_EXTRA + entries.iter().map(entry_bytes).sum::<usize>(),
        _ => 0,
    };
    size_of::<Data>() + held
}
