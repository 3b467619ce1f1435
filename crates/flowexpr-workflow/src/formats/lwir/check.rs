//! The check of an LWIR document.
//!
//! Each list of steps is checked on its own: first the fields of each step, then the graph that the steps form, and
//! last what their expressions read, so that the graph can answer all questions of reachability in one batch.

use std::collections::HashSet;

use flowexpr::internals::suggest::{Hint, quote};
use flowexpr::{KeyPath, Program, Type};

use super::control_flow::ControlFlow;
use super::expressions::{StepChecker, check_step_reads};
use super::model::{Case, END, KINDS, Step, StepKind, StepList, forbidden_part, number_at};
use super::scope::{Scope, name_hints, show_step_refs};
use super::{divergences, rules, settings, spell};
use crate::document::{Site, key_path};
use crate::lint::rules::MISSPELLED_KEY;
use crate::lint::{Diagnostics, Finding, Keys, OfferedKey, Rule};

/// Checks a document, and returns its steps if it has any.
pub(super) fn check_document<'d>(
    diagnostics: &mut Diagnostics<'d>,
    top: &Site<'d>,
) -> Option<StepList<'d>> {
    if !top.is_map() {
        diagnostics.report(
            &rules::SCHEMA_INVALID,
            top,
            "an LWIR document must be a JSON object",
        );
        return None;
    }
    if let Err(error) = top.node.to_data() {
        let message = format!("the document has no hash: {}", error.message);
        diagnostics
            .report(&rules::NON_HASHABLE, &top.below(&error.path), message)
            .filed_under(KeyPath::default());
        return None;
    }
    check_document_keys(diagnostics, top);
    let list = StepList::read(top);
    settings::check(diagnostics, top, list.as_ref());
    let Some(list) = list else {
        report_under(
            diagnostics,
            &rules::SCHEMA_INVALID,
            top,
            &["steps"],
            "`steps` must be an array of steps",
        );
        return None;
    };
    let scope = Scope::of_document(&list, top, diagnostics.schema_reader.clone());
    check_list(diagnostics, &scope);
    Some(list)
}

fn check_list<'d>(diagnostics: &mut Diagnostics<'d>, scope: &Scope<'_, 'd>) {
    let list = scope.list;
    for step in &list.invalid {
        report_invalid(diagnostics, step);
    }
    for step in &list.steps {
        check_fields(diagnostics, list, step);
    }
    let flow = ControlFlow::of(list);
    flow.check(diagnostics, scope);
    let mut reads = Vec::new();
    for step in &list.steps {
        show_step_refs(diagnostics, scope, step);
        let mut checker = StepChecker {
            diagnostics,
            scope,
            flow: &flow,
            step,
            reads: &mut reads,
        };
        checker.check();
        if step.kind == Some(StepKind::Parallel) {
            check_parallel(&mut checker);
        }
    }
    check_step_reads(diagnostics, scope, &flow, &reads);
    divergences::check_steps(diagnostics, scope, &flow);
}

/// Reports an element of a list that is no object or has no valid id.
fn report_invalid(diagnostics: &mut Diagnostics<'_>, step: &Step<'_>) {
    check_step_keys(diagnostics, step);
    if !step.site.is_map() {
        diagnostics.report(
            &rules::INVALID_STEP,
            &step.site,
            "a step must be an object with an `id` and a `uses`",
        );
        return;
    }
    let message = match forbidden_part(step.id) {
        Some(part) => format!("an id cannot hold `{part}`"),
        None => "a step needs an `id`, a string that is not empty".to_owned(),
    };
    report_under(
        diagnostics,
        &rules::INVALID_ID,
        &step.site,
        &["id"],
        message,
    );
}

/// Checks the fields of a step that hold no expressions.
fn check_fields(diagnostics: &mut Diagnostics<'_>, list: &StepList<'_>, step: &Step<'_>) {
    check_step_keys(diagnostics, step);
    if let Some(first) = list.get(step.id).filter(|_| step.is_duplicate) {
        let line = diagnostics
            .document
            .position(first.site.node.span().start)
            .line;
        let message = format!(
            "the id {} is already that of the step on line {line}",
            quote(step.id)
        );
        report_under(
            diagnostics,
            &rules::DUPLICATE_ID,
            &step.site,
            &["id"],
            message,
        );
    }
    if let Some(needs) = step.site.get("needs") {
        if !needs.is_list() {
            diagnostics.report(
                &rules::INVALID_NEEDS,
                &needs,
                "`needs` must be an array of ids",
            );
        }
        for need in needs.items().filter(|need| !need.has_text()) {
            diagnostics.report(
                &rules::INVALID_NEEDS,
                &need,
                "a need must be the id of a step",
            );
        }
    }
    if step.kind.is_none() {
        let uses = step.site.str_at("uses");
        let message = match uses {
            Some(uses) => format!("there is no type of step {}", quote(uses)),
            None => "a step needs a `uses` that names its type".to_owned(),
        };
        let hint = Hint::among(uses.unwrap_or_default(), "types", || {
            KINDS.iter().map(|&(name, _)| name)
        });
        report_name_under(
            diagnostics,
            &rules::INVALID_TYPE,
            &step.site,
            &["uses"],
            message,
            hint,
        );
    }
    if let Some(visits) = step.site.get("maxVisits")
        && !number_at(&visits)
            .is_some_and(|number| number.fract() == 0.0 && (1.0..=100.0).contains(&number))
    {
        diagnostics.report(
            &rules::MAX_VISITS,
            &visits,
            "`maxVisits` must be an integer from 1 to 100",
        );
    }
    if step.is_decision() {
        check_decision(diagnostics, list, step);
    }
}

fn check_decision(diagnostics: &mut Diagnostics<'_>, list: &StepList<'_>, step: &Step<'_>) {
    if step.default.is_none() {
        let message = "a decision needs a `default`: the id of a step, or `end`";
        report_under(
            diagnostics,
            &rules::DEFAULT_REQUIRED,
            &step.site,
            &["with", "default"],
            message,
        );
    }
    let Some(with) = step.site.get("with") else {
        return;
    };
    if let Some(cases) = with.given("cases")
        && !cases.is_list()
    {
        diagnostics.report(&rules::INVALID_CASE, &cases, "`cases` must be an array");
    }
    for case in step.cases.iter().filter(|case| case.parts().is_none()) {
        let message = "a case needs a string `when`, and a step's id or `end` as `to`";
        diagnostics.report(&rules::INVALID_CASE, &case.site, message);
    }
    let mut seen = HashSet::from([END]);
    for target in step
        .cases
        .iter()
        .filter_map(Case::parts)
        .map(|(_, to)| to)
        .chain(&step.default)
    {
        if seen.insert(target.text()) && list.get(target.text()).is_none() {
            let message = format!(
                "there is no step {} in the list of this decision",
                quote(target.text())
            );
            let choices = || list.distinct().map(|step| step.id).chain([END]);
            let (hint, help) = name_hints(diagnostics, target.text(), "possible targets", choices);
            diagnostics
                .report_name(&rules::UNKNOWN_TARGET, target, message, hint)
                .filed_under(with.path())
                .help(help);
        }
    }
}

/// Checks the items of a parallel step, its fan-in and its body.
fn check_parallel(checker: &mut StepChecker<'_, '_, '_>) {
    let scope = checker.scope;
    let step = checker.step;
    if scope.is_body() {
        let message = "a parallel step cannot stand in the body of another";
        report_under(
            checker.diagnostics,
            &rules::NESTED_PARALLEL,
            &step.site,
            &["uses"],
            message,
        );
    }
    let Some(with) = step.site.get("with").filter(Site::is_map) else {
        let message = "a parallel step needs a `with` object that has `items` and `itemKey`";
        report_under(
            checker.diagnostics,
            &rules::INVALID_PARALLEL,
            &step.site,
            &["with"],
            message,
        );
        return;
    };
    let items = required_single(
        checker,
        &with,
        "items",
        &rules::INVALID_ITEMS,
        scope.item.as_ref(),
    );
    let item = items.map_or_else(Type::json, |items| items.result_type().element());
    let key = required_single(
        checker,
        &with,
        "itemKey",
        &rules::INVALID_ITEM_KEY,
        Some(&item),
    );
    if key.is_some_and(|key| {
        key.references()
            .iter()
            .all(|reference| reference.key(0) != Some("item"))
    }) {
        let message = "`itemKey` does not read `item`, so all the branches would have one key";
        report_under(
            checker.diagnostics,
            &rules::INVALID_ITEM_KEY,
            &with,
            &["itemKey"],
            message,
        );
    }

    if let Some(output_step) = step.fan_in("outputStep") {
        check_output_step(checker.diagnostics, &output_step, step.body.as_ref());
    }
    match &step.body {
        Some(body) => check_list(checker.diagnostics, &scope.of_body(step, body, item)),
        None => {
            let message = "a parallel step needs `steps`, an array of at least one step";
            report_under(
                checker.diagnostics,
                &rules::MISSING_BODY,
                &step.site,
                &["steps"],
                message,
            );
        }
    }
}

/// Compiles the setting `name` of a parallel step, which must be there and be exactly one expression.
fn required_single<'d>(
    checker: &mut StepChecker<'_, '_, 'd>,
    with: &Site<'d>,
    name: &str,
    rule: &Rule,
    item: Option<&Type>,
) -> Option<Program> {
    let Some(site) = with.get(name) else {
        checker.diagnostics.report_absent(
            rule,
            with,
            name,
            format!("a parallel step needs `{name}`"),
        );
        return None;
    };
    checker.single(&site, name, rule, item)
}

fn check_output_step(
    diagnostics: &mut Diagnostics<'_>,
    site: &Site<'_>,
    body: Option<&StepList<'_>>,
) {
    let id = site.text();
    let message = match body.and_then(|body| body.get(id)) {
        Some(step) if step.is_decision() => format!(
            "{} is a decision, which cannot give a branch's output",
            quote(id)
        ),
        Some(_) => return,
        None if id.is_empty() => "`outputStep` must be the id of a step in the body".to_owned(),
        None => format!("there is no step {} in the body", quote(id)),
    };
    let steps = || {
        body.into_iter()
            .flat_map(StepList::distinct)
            .filter(|step| !step.is_decision())
            .map(|step| step.id)
    };
    let (hint, help) = name_hints(diagnostics, id, "steps with an output", steps);
    diagnostics
        .report_name(&rules::INVALID_OUTPUT_STEP, site, message, hint)
        .help(help);
}

// These are the keys of each kind of object. An unknown key that resembles one of them is reported as misspelled.
const TOP: Keys = Keys::of(&[
    "apiVersion",
    "kind",
    "metadata",
    "input",
    "output",
    "permissions",
    "steps",
]);
const PERMISSIONS: Keys = Keys::of(&["models", "tools", "secrets", "network"]);
const STEP: Keys = Keys {
    known: &[
        "id",
        "uses",
        "with",
        "output",
        "needs",
        "maxVisits",
        "input",
        "cache",
        "sensitive",
        "onFailure",
        "steps",
    ],
    usual: &[],
    synonyms: &[
        ("needs", &["depends_on", "depends", "after", "requires"]),
        ("onFailure", &["on_error", "on_fail"]),
    ],
};
const OUTPUT: Keys = Keys {
    usual: &["name", "description"],
    ..Keys::of(&["mode", "schema", "values"])
};
const CASE: Keys = Keys {
    synonyms: &[
        ("when", &["if", "condition"]),
        ("to", &["goto", "then", "next"]),
    ],
    ..Keys::of(&["when", "to"])
};
const FAN_IN: Keys = Keys::of(&["order", "output", "outputStep"]);
const ON_FAILURE: Keys = Keys::of(&["fixer", "repair"]);
const REMEDY: Keys = Keys::of(&["model", "mode", "maxAttempts", "system"]);

fn check_document_keys(diagnostics: &mut Diagnostics<'_>, top: &Site<'_>) {
    if diagnostics.wants_keys_of(top) {
        diagnostics.offer_keys(
            top,
            [OfferedKey::with_value("apiVersion", settings::API_VERSION)],
        );
    }
    TOP.check(diagnostics, top);
    if let Some(metadata) = top.get("metadata") {
        diagnostics.offer_keys(&metadata, ["name"]);
    }
    PERMISSIONS.check_under(diagnostics, top, "permissions");
    for port in ["input", "output"].iter().filter_map(|key| top.get(key)) {
        Keys::of(&["schema"]).check(diagnostics, &port);
        offer_keywords(diagnostics, port.get("schema"));
    }
}

/// Offers an editor the keywords of a schema, and of the schemas in it.
fn offer_keywords(diagnostics: &mut Diagnostics<'_>, schema: Option<Site<'_>>) {
    let Some(schema) = schema.filter(|_| diagnostics.is_for_editor()) else {
        return;
    };
    diagnostics.offer_keys(&schema, super::schema::KEYWORDS);
    let properties = schema.entries_at("properties").map(|(_, inner)| inner);
    let choices = schema.items_at("anyOf").chain(schema.items_at("oneOf"));
    let single =
        ["items", "additionalProperties", "propertyNames"].map(|keyword| schema.get(keyword));
    for inner in properties.chain(choices).map(Some).chain(single) {
        offer_keywords(diagnostics, inner);
    }
}

fn check_step_keys(
    diagnostics: &mut Diagnostics<'_>,
    Step {
        site: step, kind, ..
    }: &Step<'_>,
) {
    STEP.check(diagnostics, step);
    for gate in ["if", "when", "condition"]
        .iter()
        .filter_map(|key| step.get(key))
    {
        let message =
            "a step has no condition in this format, so this key does not keep it from running";
        let finding = diagnostics.report(&MISSPELLED_KEY, &gate.at_key(), message);
        finding
            .help(["put a `decision` step before it, with the condition as the `when` of a case"]);
    }
    if let Some(output) = step.get("output") {
        OUTPUT.check(diagnostics, &output);
        offer_keywords(diagnostics, output.get("schema"));
    }
    if let Some(on_failure) = step.get("onFailure") {
        ON_FAILURE.check(diagnostics, &on_failure);
        for remedy in ON_FAILURE.known {
            REMEDY.check_under(diagnostics, &on_failure, remedy);
        }
    }
    let (Some(kind), Some(with)) = (kind, step.get("with")) else {
        return;
    };
    let keys = match kind {
        StepKind::Generate => Keys::of(&["model", "prompt", "system"]),
        StepKind::Tool => Keys {
            synonyms: &[("args", &["arguments", "params"])],
            ..Keys::of(&["tool", "args"])
        },
        StepKind::Code => Keys::of(&["entrypoint", "files", "sandbox"]),
        StepKind::Decision => Keys::of(&["cases", "default"]),
        StepKind::Parallel => Keys::of(&[
            "items",
            "itemKey",
            "maxBranches",
            "maxConcurrency",
            "cardinality",
            "failureMode",
            "fanIn",
        ]),
    };
    keys.check(diagnostics, &with);
    match kind {
        StepKind::Decision => CASE.check_under(diagnostics, &with, "cases"),
        StepKind::Parallel => FAN_IN.check_under(diagnostics, &with, "fanIn"),
        StepKind::Generate | StepKind::Tool | StepKind::Code => {}
    }
}

/// Reports a fault of the value that `keys` lead to from `site`. If that value is absent, the finding points at the
/// nearest one around it.
pub(super) fn report_under<'r>(
    diagnostics: &'r mut Diagnostics<'_>,
    rule: &Rule,
    site: &Site<'_>,
    keys: &[&str],
    message: impl Into<String>,
) -> &'r mut Finding {
    report_name_under(diagnostics, rule, site, keys, message, None)
}

/// As [`report_under`], with a hint about the name that stands there.
pub(super) fn report_name_under<'r>(
    diagnostics: &'r mut Diagnostics<'_>,
    rule: &Rule,
    site: &Site<'_>,
    keys: &[&str],
    message: impl Into<String>,
    hint: Option<Hint>,
) -> &'r mut Finding {
    let keys = key_path(keys);
    diagnostics
        .report_name(rule, &site.below(&keys), message, hint)
        .filed_under(site.path().join(&keys.0))
}

impl Finding {
    /// Changes the path of the finding but not its position. LWIR files many faults under a whole list or step.
    pub(super) fn filed_under(&mut self, path: KeyPath) -> &mut Self {
        self.path = spell(&path);
        self.diagnostic.path = path;
        self
    }
}
