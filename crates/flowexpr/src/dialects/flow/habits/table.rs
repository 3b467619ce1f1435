//! What other languages call things, and how `flow` says the same.
//!
//! One row serves a function `f(a, b)`, a method `a.f(b)` and a filter `a | f(b)`. Names are compared without letter case
//! and underscores, so a name that differs from a filter's only in that way, such as `startsWith`, needs no row.

/// A call that another language has. The first row that fits a call is used.
pub(super) struct Habit {
    /// Its names, with spaces between them.
    pub names: &'static str,
    /// Its operands, with spaces between them. `_` is any operand, and `key=_` is one with that keyword. Anything else
    /// must be written as it stands here. `...` stands for any operands at all.
    pub operands: &'static str,
    /// `$1` is the first operand, `@1` the key that it names in quotes, and `$*` all the operands. A lambda becomes an
    /// element's name and its expression. The spelling is empty if `flow` has none.
    pub spelling: &'static str,
    /// How `flow` differs. A spelling with a note is only a guess at what the author wants.
    pub note: &'static str,
}

const fn habit(names: &'static str, operands: &'static str, spelling: &'static str) -> Habit {
    Habit {
        names,
        operands,
        spelling,
        note: "",
    }
}

/// A call that has no spelling in `flow`.
const fn advice(names: &'static str, note: &'static str) -> Habit {
    habit(names, "...", "").but(note)
}

impl Habit {
    const fn but(self, note: &'static str) -> Self {
        Self { note, ..self }
    }
}

/// Each core filter with its other names. Its arguments stay as they are.
pub(super) const SYNONYMS: &[(&str, &str)] = &[
    ("all", "every"),
    ("any", "some"),
    ("avg", "mean average"),
    ("base64_decode", "atob b64decode b64dec frombase64"),
    ("base64_encode", "btoa b64encode b64enc base64 tobase64"),
    ("bool", "boolean tobool toboolean"),
    ("ceil", "ceiling"),
    ("chunk", "batch"),
    ("default", "coalesce or d ifnull fallback orelse"),
    ("entries", "items toentries dict2items"),
    ("extract", "regexsearch regexextract"),
    ("extract_all", "findall regexfindall matchall"),
    ("first", "head"),
    ("fixed", "tofixed"),
    ("flatten", "flat"),
    ("float", "parsefloat number tofloat tonumber double"),
    ("format_time", "strftime date formatdate dateformat"),
    ("from_entries", "dict items2dict"),
    ("from_json", "json.parse json.loads parsejson loads"),
    ("html_escape", "escape e escapehtml"),
    ("in_zone", "astimezone totimezone setzone"),
    ("index_by", "keyby"),
    ("index_of", "index"),
    ("int", "parseint toint tointeger integer trunc"),
    ("length", "len size"),
    ("lines", "splitlines"),
    ("lower", "tolowercase lowercase tolower downcase casefold"),
    ("matches", "regexmatch"),
    ("merge", "combine assign update"),
    ("pad_left", "padstart rjust lpad"),
    ("pad_right", "padend ljust rpad"),
    ("parse_time", "strptime"),
    ("pow", "power"),
    ("replace", "replaceall"),
    ("replace_matches", "regexreplace gsub"),
    ("reverse", "reversed toreversed"),
    ("shell_quote", "quote"),
    ("slice", "substring"),
    ("sort", "sorted tosorted"),
    ("sort_by", "orderby"),
    ("string", "str tostring toisostring isoformat"),
    ("strip_prefix", "removeprefix trimprefix"),
    ("strip_suffix", "removesuffix trimsuffix"),
    (
        "timestamp",
        "asdatetime todatetime fromisoformat date.parse",
    ),
    (
        "to_json",
        "json json.stringify json.dumps stringify dump dumps jsonify",
    ),
    ("trim", "strip"),
    ("type", "typeof"),
    ("unique", "distinct uniq set dedupe"),
    ("unique_by", "uniqby"),
    ("unix_ms", "gettime tomillis"),
    ("upper", "touppercase uppercase toupper upcase"),
    ("url_decode", "decodeuricomponent unquote"),
    ("url_encode", "encodeuricomponent"),
    ("where", "filter select"),
];

/// The modules whose functions are written like methods, as `Math.max(a, b)` is.
pub(super) const MODULES: &str = "Math JSON Object Array Number Date math json re base64 datetime";

const NOT_TRUTHY: &str = "a condition must be a bool, since nothing is truthy";

pub(super) const HABITS: &[Habit] = &[
    // Strings.
    habit("re.search", "_ _", "$2 | matches($1)"),
    habit("re.findall", "_ _", "$2 | extract_all($1)"),
    habit("re.sub", "_ _ _", "$3 | replace_matches($1, $2)")
        .but("a group is written `$1` in the new text"),
    habit("test", "_ _", "$2 | matches($1)")
        .but("the text comes first, and the pattern is the argument"),
    habit("match search", "_ _", "$1 | matches($2)")
        .but("`matches` gives a bool, and `extract` the text that matched"),
    habit("split", "_", "$1 | extract_all('[^[:space:]]+')")
        .but("that splits at white space; `split` needs its separator"),
    habit("replace", "_ _ _", "$1 | replace($2, $3)")
        .but("it replaces every occurrence; `replace_matches` takes a pattern"),
    habit("padstart rjust padleft", "_ _", "$1 | pad_left($2, ' ')"),
    habit("padend ljust padright", "_ _", "$1 | pad_right($2, ' ')"),
    habit("zfill", "_ _", "$1 | pad_left($2, '0')")
        .but("a sign is padded like any other character"),
    habit("truncate", "_ _", "$1 | slice(0, $2)").but("`slice` adds no ellipsis"),
    habit(
        "capitalize capitalise",
        "_",
        "$1 | let((it | slice(0, 1) | upper) + (it | slice(1) | lower))",
    ),
    habit(
        "trimstart lstrip",
        "_",
        "$1 | replace_matches('^[[:space:]]+', '')",
    ),
    habit(
        "trimend rstrip",
        "_",
        "$1 | replace_matches('[[:space:]]+$', '')",
    ),
    habit("parseint", "_ 10", "$1 | int"),
    habit("int", "_ _", "$1 | int | catch($2)")
        .but("`catch` gives its argument if the text is no number"),
    habit("float", "_ _", "$1 | float | catch($2)")
        .but("`catch` gives its argument if the text is no number"),
    advice(
        "format printf sprintf",
        "write a template, or join the parts with `+`; `fixed` and `pad_left` format a number",
    ),
    advice(
        "title",
        "there are `upper`, `lower` and `slice`, but no filter for title case",
    ),
    advice(
        "safe raw",
        "nothing is escaped unless you ask for it, so leave this out",
    ),
    // Lists.
    habit(
        "includes contains has haskey hasownproperty hasown",
        "_ _",
        "$2 in $1",
    ),
    habit("join", "_", "$1 | join(',')").but("`join` needs its separator"),
    habit("count", "_", "$1 | length"),
    habit("isempty empty", "_", "$1 | length == 0"),
    habit("isnotempty", "_", "$1 | length > 0"),
    habit("isarray", "_", "$1 | type == 'list'"),
    habit("at nth", "_ _", "$1[$2]"),
    habit("take limit head first", "_ _", "$1 | slice(0, $2)"),
    habit("skip drop", "_ _", "$1 | slice($2)"),
    habit("concat extend", "_ _", "$1 + $2"),
    habit("push append", "_ _", "$1 + [$2]")
        .but("this gives a new list; for strings write `a + b`"),
    habit("any", "_", "$1 | any(it)"),
    habit("all", "_", "$1 | all(it)"),
    habit("filter", "_ Boolean", "$1 | where(it | non_empty | exists)")
        .but("this keeps `0` and `false`"),
    habit("compact", "_", "$1 | where(it != null)"),
    habit("flatmap", "_ _", "$1 | map($2) | flatten"),
    habit("findindex", "_ _", "$1 | map($2) | index_of(true)")
        .but("no match is `missing`; add `| default(-1)`"),
    habit("indexof", "_ _", "$1 | index_of($2) | default(-1)")
        .but("to ask whether it is there, write `x in xs`"),
    habit("pluck", "_ _", "$1 | map(it.@2)"),
    habit("map", "_ attribute=_", "$1 | map(it.@2)"),
    habit("sum", "_ attribute=_", "$1 | map(it.@2) | sum"),
    habit("sum sumby", "_ _", "$1 | map($2) | sum").but("`sum` takes no argument"),
    habit("join", "_ _ attribute=_", "$1 | map(it.@3) | join($2)"),
    habit("unique", "_ attribute=_", "$1 | unique_by(it.@2)"),
    habit("min", "_ attribute=_", "$1 | min_by(it.@2)"),
    habit("max", "_ attribute=_", "$1 | max_by(it.@2)"),
    habit("min", "_ key=_", "$1 | min_by($2)"),
    habit("max", "_ key=_", "$1 | max_by($2)"),
    habit("min", "_", "$1 | min"),
    habit("max", "_", "$1 | max"),
    habit("min", "...", "[$*] | min").but("`min` takes a list, and `min_by(e)` compares keys"),
    habit("max", "...", "[$*] | max").but("`max` takes a list, and `max_by(e)` compares keys"),
    habit("sort sorted", "_ reverse=true", "$1 | sort_by_desc(it)"),
    habit("sort sorted", "_ key=_", "$1 | sort_by($2)"),
    habit(
        "sort sorted",
        "_ key=_ reverse=true",
        "$1 | sort_by_desc($2)",
    ),
    habit("sort", "_ attribute=_", "$1 | sort_by(it.@2)"),
    habit(
        "sort",
        "_ attribute=_ reverse=true",
        "$1 | sort_by_desc(it.@2)",
    ),
    habit("sort tosorted", "_ _", "$1 | sort_by($2)")
        .but("`sort_by(it.key)` and `sort_by_desc(it.key)` take a key, not a comparison"),
    habit("selectattr", "_ _", "$1 | where(it.@2)").but(NOT_TRUTHY),
    habit("rejectattr", "_ _", "$1 | where(not it.@2)").but(NOT_TRUTHY),
    habit("selectattr", "_ _ 'defined'", "$1 | where(it.@2 | exists)"),
    habit("selectattr", "_ _ 'equalto' _", "$1 | where(it.@2 == $4)"),
    habit("selectattr", "_ _ 'eq' _", "$1 | where(it.@2 == $4)"),
    habit("selectattr", "_ _ '==' _", "$1 | where(it.@2 == $4)"),
    habit("selectattr", "_ _ 'in' _", "$1 | where(it.@2 in $4)"),
    advice(
        "selectattr rejectattr reject",
        "write the test with `where`, as in `xs | where(it.size > 3)`",
    ),
    habit("list toarray", "_", "$1").but("filters give lists already"),
    advice(
        "reduce fold foreach",
        "use `sum`, `min`, `max`, `count`, `join` or `group_by`, after `map`",
    ),
    // Maps and absent values.
    habit("get", "_ _", "$1[$2] | default(null)"),
    habit("get", "_ _ _", "$1[$2] | default($3)").but("`default` replaces null too"),
    habit("default d", "_ _ true", "$1 | non_empty | default($2)")
        .but("this keeps `0` and `false`"),
    habit("ternary iif", "_ _ _", "$2 if $1 else $3"),
    // Time and chance.
    advice(
        "now utcnow today",
        "there is no clock; read the time from a root that the host gives, such as `now`",
    ),
    advice(
        "random uuid shuffle",
        "there is no randomness; read it from a root that the host gives",
    ),
    advice(
        "timedelta",
        "write a duration, such as `2d`, `1h30m` or `n * 1h`",
    ),
    habit("totalseconds", "_", "$1 / 1s"),
];

/// The tests that Python and Jinja write after `is`, each with its spelling and that of its negation.
pub(super) const TESTS: &[(&str, &str, &str)] = &[
    ("none null nil", "$1 == null", "$1 != null"),
    ("defined", "$1 | exists", "not $1 | exists"),
    ("undefined", "not $1 | exists", "$1 | exists"),
    ("true", "$1 == true", "$1 != true"),
    ("false", "$1 == false", "$1 != false"),
    ("empty", "$1 | length == 0", "$1 | length > 0"),
    ("even", "$1 % 2 == 0", "$1 % 2 != 0"),
    ("odd", "$1 % 2 != 0", "$1 % 2 == 0"),
    ("string", "$1 | type == 'string'", "$1 | type != 'string'"),
    ("boolean", "$1 | type == 'bool'", "$1 | type != 'bool'"),
    ("integer", "$1 | type == 'int'", "$1 | type != 'int'"),
    ("mapping", "$1 | type == 'map'", "$1 | type != 'map'"),
    (
        "number",
        "$1 | type in ['int', 'float']",
        "not ($1 | type in ['int', 'float'])",
    ),
];

/// The keys that other languages give to every list or string, each with its filter.
pub(super) const PROPERTIES: &[(&str, &str)] = &[
    ("length", "length"),
    ("size", "length"),
    ("count", "length"),
];

/// The constants of other languages that are valid names of roots here, each with its spelling.
pub(super) const CONSTANTS: &[(&str, &str)] = &[
    ("nil", "null"),
    ("Nil", "null"),
    ("none", "null"),
    ("NONE", "null"),
    ("undefined", "null"),
];

/// The operators that differ only in their spelling. A longer one comes before its own beginning.
pub(in crate::dialects::flow) const OPERATORS: &[(&str, &str)] = &[
    ("&&", "and"),
    ("||", "or"),
    ("===", "=="),
    ("!==", "!="),
    ("<>", "!="),
    ("=", "=="),
];

/// What to tell an author who wrote this where an operator or a value belongs.
pub(super) const ADVICE: &[(&str, &str)] = &[
    (
        "=>",
        "a filter names its element before a comma, as in `xs | map(x, x.id)`",
    ),
    ("...", "join lists with `+`, and maps with `a | merge(b)`"),
    ("#", "a comment is written `/* … */`, and only in `flow`"),
    (
        "$",
        "a root is written without `$` or braces, as in `inputs.name`",
    ),
    ("&", "write `and`; there are no operators on bits"),
    (
        "^",
        "for a power write `a | pow(b)`; there are no operators on bits",
    ),
    (
        ";",
        "an expression has no statements; `a | let(x, …)` names a value",
    ),
    (
        "for ",
        "write a loop with filters, as in `xs | where(it > 0) | map(it * 2)`",
    ),
    ("contains ", "write `b in a`"),
    ("then ", "write `a if c else b`"),
    ("elif ", "write `a if c else b if d else e`"),
    (
        "Date(",
        "a string is a timestamp wherever one is expected; the time now must come from a root",
    ),
    (
        "/",
        "a pattern is a string, as in `s | matches(\"^[a-z]+$\")`",
    ),
];
