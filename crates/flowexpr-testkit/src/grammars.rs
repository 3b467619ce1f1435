//! A grammar for each dialect, which generates programs that are mostly well typed on [`context`](crate::generate::context).

use std::sync::LazyLock;

use flowexpr::{Dialect, Type};
use serde_json::json;

use crate::generate::Grammar;

/// Returns the grammar of `dialect`, whose start symbol is `E`. A new dialect fails the tests until it has one.
pub fn of(dialect: Dialect) -> Grammar {
    match dialect.to_string().as_str() {
        "flow" => &FLOW,
        "flow-core" => FLOW_CORE,
        "lemonade" => LEMONADE,
        "algal" => ALGAL,
        "lwir" => LWIR,
        "pyconveyor" => PYCONVEYOR,
        "github" => GITHUB,
        name => panic!("the dialect `{name}` has no grammar"),
    }
}

/// Returns the type that the root `input` usually has.
pub fn input_type() -> Type {
    let fields = json!({"n": "int", "x": "float", "s": {"type": ["string", "null"]}, "b": "bool"});
    let record = json!({"type": "object", "properties": fields});
    let mut input = record.clone();
    input["properties"]["rows"] = json!({"type": "array", "items": record});
    input["properties"]["r"] = json!({"anyOf": [record, {"type": "null"}]});
    input["properties"]["ns"] = json!("list[float]");
    Type::new(&input).unwrap()
}

const ORDER: (char, &[&str]) = ('o', &["<", "<=", ">", ">=", "==", "!="]);

const LEMONADE: Grammar = &[
    ('E', &["‹B›", "‹B›", "‹N›"]),
    (
        'n',
        &[
            "${input.n}",
            "${input.x}",
            "${input.r.n}",
            "${input.ns.0}",
            "2",
            "-1",
            "0.5",
        ],
    ),
    ('a', &["+", "-", "*", "/"]),
    ORDER,
    ('N', &["‹n›", "‹n› ‹a› ‹N›", "(‹N›) ‹a› ‹n›"]),
    (
        'B',
        &[
            "‹n› ‹o› ‹n›",
            "‹N› ‹o› ‹N›",
            "${input.b}",
            "${input.s} == 'a'",
            "${input.r} != null",
            "‹B› && ‹B›",
            "(‹B› || ‹B› || ‹B›)",
            "!(‹B›)",
            "${input.rows}",
        ],
    ),
];

const LWIR: Grammar = &[
    ('E', &["‹B›", "‹B›", "‹V›"]),
    (
        'v',
        &[
            "input.n",
            "input.x",
            "input.s",
            "input.b",
            "input.r.n",
            "input.ns[0]",
            "2",
            "'a'",
            "null",
            "true",
            "steps.a.lastOutput.x",
        ],
    ),
    ('e', &["==", "!=", "===", "!=="]),
    ORDER,
    (
        'V',
        &[
            "‹v›",
            "‹v›",
            "coalesce(input.gone, ‹V›, ‹V›)",
            "len(input.rows)",
            "upper(‹V›)",
            "json(input.r)",
            "sha256(‹V›)",
        ],
    ),
    (
        'B',
        &[
            "‹v› ‹e› ‹v›",
            "‹V› ‹o› ‹V›",
            "input.b",
            "‹v›",
            "‹B› && ‹B›",
            "‹B› || ‹B›",
            "coalesce(‹g›, ‹v›) ‹e› ‹v›",
        ],
    ),
    (
        'g',
        &["input.gone", "input.r.s", "input.gone.k", "steps.a.output"],
    ),
];

const GITHUB: Grammar = &[
    ('E', &["‹B›", "‹B›", "‹V›"]),
    (
        'v',
        &[
            "inputs.n",
            "inputs.x",
            "inputs.s",
            "inputs.b",
            "inputs.r.n",
            "inputs.ns[0]",
            "INPUTS.R.S",
            "inputs.Rows[0].s",
            "inputs.gone.k",
            "env.gone",
            "2",
            "0",
            "NaN",
            "'a'",
            "'A'",
            "'É😀'",
            "''",
            "'7'",
            "null",
            "true",
            "false",
        ],
    ),
    (
        'c',
        &[
            "inputs.r",
            "inputs.R",
            "inputs.ns",
            "inputs.rows[0]",
            "inputs.rows['0']",
            "inputs.rows.*",
            "inputs.rows.*.s",
            "inputs.*.N",
            "fromJSON('[\"b\", 2, null]')",
            "fromJSON('[{\"s\": \"a\"}]').*",
        ],
    ),
    ORDER,
    ('f', &["contains", "startsWith", "endsWith"]),
    (
        'V',
        &[
            "‹v›",
            "‹v›",
            "‹c›",
            "(‹V› || ‹V›)",
            "(‹B› && ‹V›)",
            "(‹V› || ‹c›).s",
            "‹c›[‹V›]",
            "inputs.r[‹V›]",
            "case(‹B›, ‹V›, ‹V›)",
            "format('{1}-{0}', ‹V›, ‹V›)",
            "join(‹c›, ‹V›)",
            "fromJSON(toJSON(‹V›))",
        ],
    ),
    (
        'B',
        &[
            "‹v› ‹o› ‹v›",
            "‹v› == ‹v›",
            "‹V› ‹o› ‹V›",
            "‹c› == ‹c›",
            "inputs.b",
            "!‹v›",
            "!(‹B›)",
            "‹B› && ‹B›",
            "(‹B› || ‹B›)",
            "‹f›(‹v›, ‹v›)",
            "contains(‹c›, ‹V›)",
            "success() && ‹v›",
            "!cancelled()",
        ],
    ),
];

const PYCONVEYOR: Grammar = &[
    ('E', &["‹B›", "‹B›", "‹V›"]),
    (
        'v',
        &[
            "ctx.n",
            "ctx.x",
            "ctx.b",
            "ctx.r.n",
            "ctx.r['x']",
            "2",
            "True",
        ],
    ),
    (
        'w',
        &[
            "ctx.s",
            "ctx.s[0]",
            "ctx.gone.k",
            "ctx.ns[ctx.n]",
            "ctx.rows[0].s",
            "'a'",
            "None",
        ],
    ),
    ORDER,
    (
        'V',
        &[
            "‹v›",
            "‹w›",
            "(‹V› or ‹V›)",
            "first_non_none(‹w›, ‹V›)",
            "len(ctx.ns[‹v›:])",
            "(‹V› if ‹B› else ‹V›)",
            "ctx.rows[::2][0].n",
        ],
    ),
    (
        'B',
        &[
            "‹v› ‹o› ‹v›",
            "‹v› ‹o› ‹v› ‹o› ‹v›",
            "‹V› == ‹V›",
            "‹V› is not none",
            "‹V› is ‹V›",
            "‹v› in ctx.ns",
            "‹w› not in ('a', 2, None)",
            "'a' in ‹w›",
            "len(‹w›) ‹o› len(ctx.ns)",
            "‹w›",
            "ctx.b",
            "‹B› and ‹B›",
            "(‹B› or ‹B›)",
            "not ‹B›",
        ],
    ),
];

const ALGAL: Grammar = &[
    (
        'E',
        &[
            "‹B›",
            "‹B›",
            "‹N›",
            "‹L›",
            r#"{"a": ‹N›, "b": ‹B›}"#,
            r#"["sconcat", "n=", ["toText", ‹n›], ["get", "input", "s"]]"#,
        ],
    ),
    (
        'n',
        &[
            r#"["get", "input", "n"]"#,
            r#"["get", "input", "r", "x"]"#,
            "2",
            "0.5",
            r#"["neg", 1]"#,
        ],
    ),
    ('a', &["add", "sub", "mul", "div", "mod", "max"]),
    ('o', &["lt", "lte", "gt", "gte", "eq", "neq"]),
    (
        'N',
        &[
            "‹n›",
            r#"["‹a›", ‹N›, ‹N›]"#,
            r#"["add", ‹n›, ‹N›, ‹n›]"#,
            r#"["if", ‹B›, ‹N›, ‹n›]"#,
            r#"["len", ‹L›]"#,
            r#"["fold", ‹L›, 0, "t", "i", ["add", ["get", "t"], ["get", "i"]]]"#,
            r#"["let", "v", ‹N›, ["get", ["quote", "v"]]]"#,
        ],
    ),
    (
        'B',
        &[
            r#"["‹o›", ‹n›, ‹n›]"#,
            r#"["‹o›", ‹N›, ‹N›]"#,
            r#"["eq", ["get", "input", "s"], "a"]"#,
            r#"["neq", ["get", "input", "r"], null]"#,
            r#"["get", "input", "b"]"#,
            r#"["and", ‹B›, ‹B›]"#,
            r#"["or", ‹B›, ‹B›]"#,
            r#"["not", ‹B›]"#,
        ],
    ),
    (
        'L',
        &[
            r#"["get", "input", "ns"]"#,
            r#"["filter", ‹L›, "i", ["‹o›", ["get", "i"], ‹n›]]"#,
            r#"["map", ‹L›, "i", ["‹a›", ["get", "i"], ‹n›]]"#,
            r#"["list", 1, ‹N›]"#,
            r#"["drop", ["unique", ‹L›], 1]"#,
        ],
    ),
];

/// A symbol stands for its first entry, so the `x` of the extensions hides that of [`FLOW_CORE`].
static FLOW: LazyLock<Vec<(char, &[&str])>> =
    LazyLock::new(|| [FLOW_EXTENSIONS, FLOW_CORE].concat());

const FLOW_EXTENSIONS: Grammar = &[(
    'x',
    &[
        "‹n› not in input.ns",
        "‹s› not\nin [r'a', r\"\\\", 1,]",
        "‹s› not in ‹s›",
        "input.rows /* each */\n| any(Row, Row.n ‹o› ‹n›,)",
        "{isOn: input.b, _n: ‹n›,}.isOn",
    ],
)];

const FLOW_CORE: Grammar = &[
    ('x', &["not (‹n› in input.ns)"]),
    (
        'E',
        &[
            "‹N›",
            "‹B›",
            "‹B›",
            "‹B›",
            "‹S›",
            "‹L›",
            "‹R›",
            "{a: ‹N›, b: [‹S›, ‹B›]}",
            "input.r",
        ],
    ),
    (
        'n',
        &[
            "input.n",
            "input.x",
            "input.r.n",
            "input['r'].x",
            "input.ns[-1]",
            "0",
            "2",
            "0.5",
            "-1",
            "9007199254740992",
        ],
    ),
    ('s', &["input.s", "input.r.s", "'a'", "'é😀'"]),
    ORDER,
    ('a', &["+", "-", "*", "/", "%"]),
    (
        't',
        &[
            "it.b",
            "it.n ‹o› ‹n›",
            "it.s == ‹s›",
            "not it.b or it.x > it.n",
            "it.x != null",
            "it.s | length > 1",
            "it.s in ['a', 'b']",
            "it.b | default(true)",
        ],
    ),
    (
        'g',
        &[
            "input.gone",
            "input.r.gone",
            "input.gone.k",
            "input.r.n",
            "input.r.s",
            "input.r.b",
            "gone",
        ],
    ),
    ('d', &["true", "false", "2", "'a'", "null"]),
    (
        'N',
        &[
            "‹n›",
            "‹n›",
            "‹n› ‹a› ‹N›",
            "(‹N›) ‹a› ‹n›",
            "(‹L›) | sum",
            "(‹R›) | length",
            "(‹N› if ‹B› else ‹N›)",
            "(‹R›) | count(‹t›)",
            "input.gone | default(‹N›)",
            "(‹L›) | max | default(0)",
            "((‹R›) | find(‹t›)).n",
            "(‹S›) | length",
            "(‹N›) | catch(‹n›)",
            "‹g› | int | default(1) | catch(‹n›)",
            "(‹N›) | let(v, v ‹a› ‹n›)",
            "input.r | let(it.n)",
            "(‹N›) | let(1) | catch(2)",
            "((‹R›) | max_by(it.x)).n",
            "((‹R›) | min_by([it.n, it.x])).x",
            "(‹L›) | index_of(‹n›)",
            "(‹n›) | pow(‹n›)",
            "(‹n›) | sqrt + (‹n›) | log",
        ],
    ),
    (
        'B',
        &[
            "‹n› ‹o› ‹n›",
            "‹N› ‹o› ‹N›",
            "‹s› ‹o› ‹S›",
            "input.b",
            "‹B› and ‹B›",
            "(‹B› or ‹B›)",
            "not (‹B›)",
            "input.r.s == null",
            "input.b != input.r.b",
            "input.b == true",
            "‹n› in ‹L›",
            "‹x›",
            "‹x›",
            "‹s› in ‹s›",
            "‹s› in ['b', 1, 'a']",
            "‹s› | starts_with(‹s›) or ‹s› | ends_with('😀')",
            "input.rows | length ‹o› ‹n›",
            "‹g› | default(‹d›)",
            "‹g› | default(‹d›) ‹o› ‹d›",
            "not ‹g› | exists",
            "(‹R›) | any(‹t›)",
            "(‹R›) | map(‹t›) | all(it)",
            "input.r.b | exists",
            "input.r == input.rows[0]",
        ],
    ),
    (
        'S',
        &[
            "‹s›",
            "‹s›",
            "(‹S›) | upper",
            "(‹N›) | string",
            "‹s› + ‹S›",
            "(‹L›) | join('-')",
            "(‹S›) | ‹f›",
        ],
    ),
    (
        'f',
        &[
            "pad_left(4, '.')",
            "pad_right(3, ‹s›)",
            "strip_prefix(‹s›)",
            "strip_suffix(‹s›)",
            "url_decode",
            "lines | join('')",
            "extract_all('.') | last",
            "extract_json | string",
        ],
    ),
    (
        'L',
        &[
            "input.ns",
            "[1, 2 * 3, ‹n›]",
            "(‹L›) | where(it ‹o› ‹n›)",
            "(‹L›) | map(it ‹a› ‹n›)",
            "(‹R›) | map(it.n)",
            "(‹R›) | map(it.x * it.n ‹a› ‹n›) | map((it / 3) | round(1) | clamp(-1, 1)) | where(it ‹o› ‹n›)",
            "(‹L›) | slice(1) | slice(0, -1) | reverse",
            "(‹L›) | sort",
            "(‹R›) | map(r, input.ns | where(it > r.n) | length)",
            "(‹L›) | unique",
            "(‹R›) | map((it.n / it.x) | catch(0)) | where(it ‹o› ‹n›)",
            "(‹L›) | catch([])",
            "(‹L›) | length | range",
            "(‹L›) | chunk(2) | map(it | sum)",
            "(‹L›) | let(v, v | zip(v) | map(it[0] ‹a› it[1]))",
            "(‹R›) | index_by(it.s) | map_values(it.n) | values",
            "{a: input.r} | deep_merge({a: {n: ‹n›}}) | map_values(it.n) | values",
            "input.r | map_values(1) | values",
        ],
    ),
    (
        'R',
        &[
            "input.rows",
            "input.rows",
            "(‹R›) | where(‹t›)",
            "(‹R›) | sort_by(it.x)",
            "(‹R›) | sort_by_desc(it.n)",
            "(‹R›) | unique_by(it.s)",
            "(‹R›) | slice(1)",
            "[input.r, input]",
        ],
    ),
];
