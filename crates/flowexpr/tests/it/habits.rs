//! The fixes for habits from JavaScript, Python and Jinja.

use flowexpr::{Dialect, Engine, Mode, Value};
use serde_json::json;

/// Applies fixes until none is left, and gives the result as JSON.
fn mended(dialect: Dialect, mode: Mode, written: &str) -> String {
    let rows = json!([{"sku": "b", "n": 2}, {"sku": "a", "n": 5}]);
    let context = json!({"s": " Ab ", "xs": [3, 1, 2], "rows": rows, "m": {"a": null}, "n": 7});
    let mut source = written.to_owned();
    for round in 0..6 {
        let diagnostic = match Engine::new(dialect).compile(mode, Value::Str(&source)) {
            Ok(program) => match (program.warnings().first(), program.eval_json(&context)) {
                (Some(warning), _) => warning.clone(),
                (None, Err(error)) => error.diagnostic().clone(),
                (None, Ok(result)) if round > 0 => return result,
                (None, Ok(_)) => return "no fault".to_owned(),
            },
            Err(error) => error.diagnostic().clone(),
        };
        let Some(fix) = &diagnostic.fix else {
            return diagnostic.render(None, false);
        };
        source.replace_range(fix.span.clone(), &fix.replacement);
    }
    source
}

const HABITS: &[(&str, &str)] = &[
    ("rows | map(x => x.sku)", r#"["b","a"]"#),
    ("rows | filter(lambda r: r.n > 2) | length", "1"),
    (
        "rows.filter((r) => r.sku.toUpperCase() === 'A').map(r => ({k: r.n}))",
        r#"[{"k":5}]"#,
    ),
    ("rows.find(r => r.n > 2).sku", r#""a""#),
    ("s.trim().toLowerCase().length", "2"),
    ("xs.length > 2 && !xs.includes(n)", "true"),
    ("s | uppercase", r#"" AB ""#),
    ("m | tojson", r#""{\"a\":null}""#),
    (
        "JSON.parse('[1]')[0] + Math.max(n, 2) + Object.keys(m).length",
        "9",
    ),
    ("Math.floor(n / 2)", "3"),
    ("re.findall('[a-z]', s)", r#"["b"]"#),
    ("'-'.join(xs)", r#""3-1-2""#),
    ("m.get('b', 4)", "4"),
    (
        "sorted(rows, key=lambda r: r.n, reverse=True)[0].sku",
        r#""a""#,
    ),
    ("sum(r.n for r in rows if r.n > 2)", "5"),
    ("[x * 2 for x in xs]", "[6,2,4]"),
    ("xs[1:] + xs[:1] + xs[::-1]", "[1,2,3,2,1,3]"),
    (
        "rows | selectattr('sku', 'equalto', 'a') | map(attribute='n') | list",
        "[5]",
    ),
    ("rows | sum(attribute='n')", "7"),
    ("n | max(9)", "9"),
    ("m.a is none and m.b is not defined and n is odd", "true"),
    ("m?.b?.c", "null"),
    ("m?.b?.[0] ?? 3", "3"),
    ("m.a == undefined", "true"),
    ("`n=${n + 1}!`", r#""n=8!""#),
    ("f'n={n}'", r#""n=7""#),
    ("2 ** 3 + n // 2", "11"),
    ("'a' ~ 'b'", r#""ab""#),
];

#[test]
fn fixes_lead_to_what_the_author_meant() {
    for dialect in [Dialect::Flow, Dialect::FlowCore] {
        let results = HABITS
            .iter()
            .map(|&(written, meant)| (written, mended(dialect, Mode::Expr, written), meant));
        let wrong: Vec<_> = results
            .filter(|(_, result, meant)| result != meant)
            .collect();
        assert!(wrong.is_empty(), "{dialect}: {wrong:#?}");
    }
}

#[test]
fn a_block_is_a_warning_with_a_fix() {
    for (written, meant) in [
        (
            "a {% if n > 9 %}b{% elif n > 1 %}c {{ n }}{% else %}d{% endif %}!",
            r#""a c 7!""#,
        ),
        (
            "{%- for x in xs if x > 1 %}<{{ x }}>{% endfor %}",
            r#""<3><2>""#,
        ),
        ("{ % %} {{ '{% x %}' }}", "no fault"),
    ] {
        assert_eq!(mended(Dialect::Flow, Mode::Text, written), meant);
    }
}

#[test]
fn a_habit_that_is_cut_short_has_a_valid_fix_or_none() {
    for (written, _) in HABITS {
        for (at, _) in written.char_indices() {
            for source in [
                &written[..at],
                &written[at..],
                &format!("{}é{}", &written[..at], &written[at..]),
            ] {
                let Err(error) = Engine::new(Dialect::Flow).expression(source) else {
                    continue;
                };
                assert!(
                    error
                        .diagnostic()
                        .fix
                        .iter()
                        .all(|fix| source.get(fix.span.clone()).is_some()),
                    "{source}"
                );
            }
        }
    }
}
