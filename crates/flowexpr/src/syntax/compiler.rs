//! The settings of a compilation, and what it gathers while a dialect's parser runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Cursor;
use crate::base::{Limits, Span};
use crate::error::diagnostic::{MOST_OTHERS, MOST_WARNINGS};
use crate::error::{Diagnostic, Error, ErrorKind, Severity, Sources, TemplatePosition};
use crate::ir::Filter;
use crate::types::Type;
use crate::value::meter::Meter;
use crate::value::{Key, Table, Value};

/// What a host has configured on its engine, apart from the dialect.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub limits: Limits,
    /// The declared roots. With `None`, a program may read any root.
    pub types: Option<Arc<Table<Type>>>,
    /// The type that each result is converted to.
    pub returns: Option<Type>,
    pub filters: Table<Arc<Filter>>,
    /// The fuel that all clones of an engine have left for compiling patterns.
    pub shared_budget: Option<Arc<AtomicU64>>,
    /// What the place of the source allows. With `None`, it allows all of the language.
    pub scope: Option<Arc<Scope>>,
}

/// What a source may use at one place of a workflow file, in a dialect whose roots and functions depend on the place.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The roots and functions that are available, among those that the dialect does not allow everywhere.
    pub names: Vec<&'static str>,
    /// The functions that take any number of arguments here, though they take none elsewhere.
    pub variadic: &'static [&'static str],
}

impl Settings {
    /// Runs `work` on `budget`, and deducts what it burns from the shared budget too.
    pub fn spend<T>(&self, budget: &mut Meter<'_>, work: impl FnOnce(&mut Meter<'_>) -> T) -> T {
        let Some(shared) = &self.shared_budget else {
            return work(budget);
        };
        let before = budget.left.min(shared.load(Relaxed));
        budget.left = before;
        let outcome = work(budget);
        shared.update(Relaxed, Relaxed, |left| {
            left.saturating_sub(before - budget.left)
        });
        outcome
    }
}

/// The state of one compilation.
pub(crate) struct Compiler<'e> {
    pub settings: &'e Settings,
    pub sources: Sources,
    pub warnings: Vec<Diagnostic>,
    /// The faults so far, if this compilation goes on after one; see [`recovery`](super::recovery).
    pub faults: Option<Vec<Error>>,
    /// The number of literal keys made so far, which is the id of the next.
    pub key_count: u32,
    /// Roots that a [`Gate`](super::language::Gate) must find in the context, even if they are never read.
    pub required: Vec<Key>,
    /// Pays for work that the size of the source does not bound, such as compiling patterns.
    pub budget: Meter<'e>,
    /// The bytes and nodes read so far, which count against the limits on a document.
    bytes: usize,
    nodes: usize,
}

impl<'e> Compiler<'e> {
    #[inline(always)]
    pub fn new(settings: &'e Settings) -> Self {
        let budget = Meter::for_compiling(&settings.limits);
        Self {
            settings,
            sources: Sources::default(),
            warnings: Vec::new(),
            faults: None,
            key_count: 0,
            required: Vec::new(),
            budget,
            bytes: 0,
            nodes: 0,
        }
    }

    /// Records a source that must be one string, and returns a cursor at its start.
    pub fn open<'s>(&mut self, source: Value<'s>) -> Result<Cursor<'s>, Error>
    where
        'e: 's,
    {
        let text = source.as_str().ok_or_else(|| {
            Error::syntax(format!(
                "the source must be a string, not {}",
                source.described()
            ))
        })?;
        self.open_at(text, None)
    }

    /// Records one string of a template, and returns a cursor at its start.
    pub fn open_at<'s>(
        &mut self,
        text: &'s str,
        position: TemplatePosition,
    ) -> Result<Cursor<'s>, Error>
    where
        'e: 's,
    {
        self.count_bytes(text.len())?;
        Ok(Cursor::new(
            text,
            self.sources.add(text, position),
            &self.settings.limits,
        ))
    }

    pub fn count_bytes(&mut self, bytes: usize) -> Result<(), Error> {
        // Spans have 32 bits.
        let max = self.settings.limits.document_bytes.min(i32::MAX as usize);
        self.bytes += bytes;
        if self.bytes <= max {
            Ok(())
        } else {
            Err(Error::limit(
                "the source is too long",
                "document_bytes",
                max,
            ))
        }
    }

    pub fn count_nodes(&mut self, nodes: usize) -> Result<(), Error> {
        let max = self.settings.limits.document_nodes;
        self.nodes += nodes;
        if self.nodes <= max {
            return Ok(());
        }
        Err(Error::limit(
            "the template has too many values and bytes of expressions",
            "document_nodes",
            max,
        ))
    }

    /// Makes a literal key of a path, with the next free id.
    #[inline(always)]
    pub fn key(&mut self, name: Option<&str>, index: Option<i64>, span: Span) -> Key {
        self.key_count += 1;
        Key::new(name, index, self.key_count - 1, span)
    }

    /// Keeps `fault` if this compilation gathers faults and can go on. Otherwise it fails with that fault.
    #[cold]
    pub fn recover(&mut self, fault: Error) -> Result<(), Error> {
        match &mut self.faults {
            Some(faults)
                if faults.len() < MOST_OTHERS
                    && !matches!(fault.kind(), ErrorKind::Limit | ErrorKind::Fuel) =>
            {
                faults.push(fault);
                Ok(())
            }
            _ => Err(fault),
        }
    }

    /// Keeps the diagnostic of `fault` as a warning.
    pub fn warn(&mut self, code: &'static str, fault: &Error) {
        if self.warnings.len() < MOST_WARNINGS {
            let mut warning = Diagnostic {
                severity: Severity::Warning,
                code: code.into(),
                ..fault.diagnostic().clone()
            };
            self.sources.locate(&mut warning, self.warnings.last());
            self.warnings.push(warning);
        }
    }
}
