//! Lists what may stand at a completion point, and how each candidate is written there.

use std::collections::HashSet;

use super::{Assistant, Completion, Symbol, SymbolKind};
use crate::analysis::references::references;
use crate::analysis::typing::marker::{TypesAtMarker, types_at_marker};
use crate::analysis::typing::queries;
use crate::base::key_path::{KeyPath, Segment};
use crate::base::mode::Mode;
use crate::error::sources::Sources;
use crate::ir::Expr;
use crate::ir::filter::Filter;
use crate::ir::function::Function;
use crate::syntax::language::Language;
use crate::syntax::notation::{CompletionPoint, Notation, Quote, SpecialForm, Wanted};
use crate::syntax::{Compiler, Settings};
use crate::types::Type;
use crate::value::{Data, ToValue};

pub(super) struct Candidates<'a> {
    assistant: &'a Assistant,
    notation: Notation,
    point: &'a CompletionPoint,
    types: TypesAtMarker,
    /// For a hover, the name under the caret. It is described even where it would not be offered.
    written: Option<&'a str>,
}

impl<'a> Candidates<'a> {
    pub fn at(
        assistant: &'a Assistant,
        point: &'a CompletionPoint,
        written: Option<&'a str>,
    ) -> Self {
        let language = assistant.dialect.language();
        let roots = assistant.settings.types.as_deref();
        // A parser may refuse an undeclared root, and the marker is one.
        let undeclared = Settings {
            types: None,
            ..assistant.settings.clone()
        };
        let types = match point
            .drafts
            .iter()
            .find_map(|draft| parse(language, &undeclared, draft))
        {
            Some((root, sources)) => types_at_marker(&root, language.typing(), roots, &sources),
            None => TypesAtMarker::default(),
        };
        Self {
            assistant,
            notation: language.notation(),
            point,
            types,
            written,
        }
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        let keywords = |words: &[&str]| {
            words
                .iter()
                .map(|&word| Symbol::new(SymbolKind::Keyword, word, ""))
                .collect()
        };
        match self.point.wanted {
            Wanted::Operand => {
                let functions = if self.notation.has_filters {
                    Vec::new()
                } else {
                    self.functions()
                };
                [
                    self.members(),
                    self.names(),
                    functions,
                    keywords(self.notation.operands),
                ]
                .concat()
            }
            Wanted::Literal => self.members(),
            Wanted::Name => self.names(),
            Wanted::Key => self.keys(),
            Wanted::Filter => self.filters(),
            Wanted::Callee => self.functions(),
            Wanted::Operator => keywords(self.notation.operators),
        }
    }

    pub fn completions(&self) -> Vec<Completion> {
        self.symbols()
            .into_iter()
            .filter_map(|symbol| self.completion(symbol))
            .collect()
    }

    /// Returns the edit that writes `symbol` at the point, or `None` if it cannot be written there.
    fn completion(&self, symbol: Symbol) -> Option<Completion> {
        let mut span = self.point.word.clone();
        let label = symbol.label.as_str();
        let is_text = symbol.kind != SymbolKind::Member || symbol.detail == "string";
        let insert = match (self.point.quote, symbol.kind) {
            (Some(_), _) if !is_text => return None,
            (Some(Quote { mark, is_closed }), _) => {
                let closer = if is_closed {
                    String::new()
                } else {
                    mark.to_string()
                };
                self.notation.escaped(label, mark) + &closer
            }
            (None, _) if !is_text => label.to_owned(),
            (None, _) if self.notation.json_scanner.is_some() => Data::from(label).to_string(),
            (None, SymbolKind::Member) => format!("'{}'", self.notation.escaped(label, '\'')),
            (None, SymbolKind::Root) if !self.is_read_as(&[label, "key"]) => return None,
            (None, SymbolKind::Root)
                if self.notation.has_references && self.point.wanted == Wanted::Operand =>
            {
                format!("${{{label}}}")
            }
            (None, SymbolKind::Field) if !self.is_read_as(&["steps", label]) => {
                span.start -= 1;
                (!self.notation.has_references)
                    .then(|| format!("['{}']", self.notation.escaped(label, '\'')))?
            }
            (None, _) => label.to_owned(),
        };
        Some(Completion {
            span,
            insert,
            symbol,
        })
    }

    /// Whether the dialect reads `keys`, joined by dots, as just that path.
    fn is_read_as(&self, keys: &[&str]) -> bool {
        let dotted = keys.join(".");
        let source = if self.notation.has_references {
            format!("${{{dotted}}}")
        } else {
            dotted
        };
        let Some((root, sources)) = parse(
            self.assistant.dialect.language(),
            &Settings::default(),
            &source,
        ) else {
            return false;
        };
        let found = references(&root, &sources);
        matches!(&found[..], [only] if only.path.0 == keys.iter().map(|&key| Segment::key(key)).collect::<Vec<_>>())
    }

    /// Returns the keys that follow `within` in the paths that the host has added.
    fn known_under(&self, within: &'a [Segment]) -> impl Iterator<Item = &'a str> {
        let is_same = |(one, other): (&Segment, &Segment)| match (one.as_key(), other.as_key()) {
            (Some(one), Some(other)) => self.notation.is_same_name(one, other),
            _ => one == other,
        };
        let paths = self.assistant.paths.iter();
        paths
            .filter(move |path| path.0.iter().zip(within).all(is_same))
            .filter_map(|path| path.0.get(within.len())?.as_key())
    }

    /// Lists the bound names, innermost first, and then the roots.
    fn names(&self) -> Vec<Symbol> {
        let declared = self.assistant.settings.types.as_deref();
        let mut seen = HashSet::new();
        let bound = self
            .types
            .bound
            .iter()
            .rev()
            .filter(|(name, _)| seen.insert(name.as_str()));
        let mut symbols: Vec<_> = bound
            .map(|(name, ty)| Symbol::new(SymbolKind::Variable, name, queries::outline(ty)))
            .collect();
        let roots = declared.map_or_else(
            || self.notation.roots.to_vec(),
            |declared| declared.keys().collect(),
        );
        symbols.extend(
            roots
                .into_iter()
                .chain(self.known_under(&[]))
                .filter(|root| self.is_available(root) && seen.insert(root))
                .map(|root| {
                    let ty = declared
                        .and_then(|declared| declared.get(root))
                        .cloned()
                        .unwrap_or_else(Type::json);
                    of_data(SymbolKind::Root, root, &ty, Some(&KeyPath::default()))
                }),
        );
        symbols
    }

    /// Lists the accessors and keys of the value before the caret.
    fn keys(&self) -> Vec<Symbol> {
        let Some(within) = &self.types.subject else {
            return Vec::new();
        };
        let path = self.types.path.as_ref();
        let declared = queries::keys(within);
        let mut seen = HashSet::new();
        let known = path.into_iter().flat_map(|path| self.known_under(&path.0));
        let keys = match self.written {
            Some(key) if declared.iter().any(|other| other == key) => vec![key],
            Some(key) => {
                let mut spellings = declared.iter().map(String::as_str);
                vec![
                    spellings
                        .find(|other| self.notation.is_same_name(other, key))
                        .unwrap_or(key),
                ]
            }
            None => declared
                .iter()
                .map(String::as_str)
                .chain(known)
                .filter(|key| seen.insert(*key))
                .collect(),
        };
        let field = |key| {
            Some(of_data(
                SymbolKind::Field,
                key,
                &queries::member(within, key)?,
                path,
            ))
        };
        let accessors = path.map_or(&[][..], self.notation.accessors_after);
        let accessors = accessors.iter().map(|accessor| Symbol {
            documentation: accessor.doc().to_owned(),
            ..of_data(
                SymbolKind::Field,
                accessor.name,
                &queries::result(accessor, within),
                path,
            )
        });
        accessors
            .chain(keys.into_iter().filter_map(field))
            .collect()
    }

    /// Lists the members of the enum that the operand at the caret is compared with.
    fn members(&self) -> Vec<Symbol> {
        let member = |member: Data| match member.as_str() {
            Some(text) => Symbol::new(SymbolKind::Member, text, "string"),
            None => Symbol::new(
                SymbolKind::Member,
                member.to_string(),
                member.to_value().type_name(),
            ),
        };
        self.types
            .subject
            .iter()
            .flat_map(queries::enum_members)
            .map(member)
            .collect()
    }

    fn built_in(&self) -> impl Iterator<Item = &'static Function> {
        self.assistant
            .dialect
            .functions()
            .iter()
            .flat_map(|(_, functions)| *functions)
    }

    fn functions(&self) -> Vec<Symbol> {
        let functions = self
            .built_in()
            .filter(|function| {
                !self.notation.scoped_functions.contains(&function.name)
                    || self.is_available(function.name)
            })
            .map(|function| of_function(SymbolKind::Function, function));
        let forms = self.notation.special_forms.iter().map(of_form);
        forms.chain(functions).collect()
    }

    /// Whether the place of the source allows this root or function. A hover describes one that it does not.
    fn is_available(&self, name: &str) -> bool {
        let scope = self.assistant.settings.scope.as_ref();
        self.written.is_some() || scope.is_none_or(|scope| scope.names.contains(&name))
    }

    /// Lists the filters that can take the value before the caret.
    fn filters(&self) -> Vec<Symbol> {
        let input = self
            .types
            .subject
            .clone()
            .filter(|_| self.written.is_none())
            .unwrap_or_else(Type::json);
        let core = self
            .built_in()
            .filter(|filter| queries::may_take(filter, &input));
        let extensions = self
            .assistant
            .settings
            .filters
            .iter()
            .filter(|(_, filter)| queries::may_fit(&input, &filter.input));
        let extensions = extensions.map(|(_, filter)| of_extension(filter));
        core.map(|filter| of_function(SymbolKind::Filter, filter))
            .chain(extensions)
            .collect()
    }
}

/// Parses one bare expression, and returns its tree and its sources.
fn parse(language: &dyn Language, settings: &Settings, text: &str) -> Option<(Expr, Sources)> {
    let source = if language.has_json_programs() {
        Data::from_json(text).ok()?
    } else {
        text.into()
    };
    let mut compiler = Compiler::new(settings);
    let root = language
        .compile(&mut compiler, Mode::Expr, source.to_value())
        .ok()?;
    Some((root, compiler.sources))
}

/// Describes a root or a key, which lies at the path `within` if that is known.
fn of_data(kind: SymbolKind, key: &str, ty: &Type, within: Option<&KeyPath>) -> Symbol {
    Symbol {
        path: within
            .map(|within| within.join(&[Segment::key(key)]))
            .unwrap_or_default(),
        ..Symbol::new(kind, key, queries::outline(ty))
    }
}

fn of_function(kind: SymbolKind, function: &Function) -> Symbol {
    let (source, result) = function.example();
    let documentation = format!("{}\n\n`{source}` gives `{result}`", function.doc());
    Symbol {
        documentation,
        ..Symbol::new(kind, function.name, function.usage().join("\n"))
    }
}

fn of_form(form: &SpecialForm) -> Symbol {
    Symbol {
        documentation: form.doc.to_owned(),
        ..Symbol::new(SymbolKind::Function, form.name, form.signature)
    }
}

fn of_extension(filter: &Filter) -> Symbol {
    let operands: Vec<_> = [&filter.input]
        .into_iter()
        .chain(&filter.args)
        .map(Type::to_string)
        .collect();
    let signature = format!("{} -> {}", operands.join(", "), filter.returns);
    // The host's words are plain text, and a backslash takes the meaning from any mark of Markdown.
    let mut documentation = String::new();
    for next in filter.doc.chars() {
        if next.is_ascii_punctuation() {
            documentation.push('\\');
        }
        documentation.push(next);
    }
    Symbol {
        documentation,
        ..Symbol::new(SymbolKind::Filter, filter.name(), signature)
    }
}
