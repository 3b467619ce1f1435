// Random programs over all that generated code knows, and random data with all that it must give up on.

/** Gives a seeded function that picks one of some choices. */
export function picker(seed) {
  return (choices) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return choices[Math.floor((seed / 2 ** 32) * choices.length)];
  };
}

/** A symbol between `‹` and `›` is replaced by one of its rules. Deep down only the first of them are taken. */
export function expand(grammar, symbol, depth, pick) {
  const rules = grammar[symbol].split(" ; ");
  const rule = pick(depth > 0 || symbol === symbol.toLowerCase() ? rules : rules.slice(0, 1));
  return rule.replace(/‹(.)›/g, (_, inner) => expand(grammar, inner, depth - 1, pick));
}

const rules = (...lines) => lines.join(" ; ");
const o = "< ; <= ; > ; >= ; == ; !=";

const flow = {
  E: "‹N› ; ‹B› ; ‹S› ; ‹L› ; ‹R› ; ‹T› ; ‹V› ; {a: ‹V›, constructor: [‹S›, ‹R›], '__proto__': ‹N›} ; [‹V›, ‹L›]",
  n: "input.n ; input.x ; input.r.n ; input.ns[-1] ; input.ns[0] ; 0 ; 2 ; 2.0 ; 0.5 ; -1 ; 4503599627370497",
  s: "input.s ; input.r.s ; input.t ; 'a' ; 'é😀' ; '' ; ', '",
  g: "input.gone ; input.r.gone ; input.gone.k ; input.r.n ; input.r.s ; input.ns[7] ; gone ; input.r.toString ; input.s.length",
  o,
  a: "+ ; - ; * ; / ; %",
  t: "it.b ; it.n ‹o› ‹n› ; it.s == ‹s› ; not it.b or it.x > it.n ; it.x != null ; it.s in ['a', 'b'] ; it.gone | default(input.b)",
  V: rules(
    "‹g› ; ‹N› ; ‹S› ; ‹B› ; input.r ; input.rows ; null ; ‹g› | default(‹V›) ; (‹V›) | non_empty | default(1)",
    "(‹V›) | catch(2) ; (‹V› if ‹B› else ‹V›) ; input.r[‹S›] ; (‹L›)[‹N›] ; (‹V›)[‹V›] | default(0) ; (‹R›) | first",
    "{k: ‹V›}.k ; [‹V›][0] ; (‹V›) | let(v, [v, v]) ; (‹V›) | let(v, v.n | default(v)) ; [input.r.b, ‹V›, input.r | let(v, v.n)]",
  ),
  N: rules(
    "‹n› ; ‹n› ‹a› ‹N› ; (‹N›) ‹a› ‹n› ; -(‹N›) ; (‹L›) | ‹f› ; (‹V›) | length ; (‹R›) | count(‹t›) ; (‹R›) | length",
    "((‹R›) | find(‹t›)).n ; ((‹R›) | max_by(it.x)).n ; ((‹R›) | min_by(it.s)).x | default(9) ; (‹N›) | ‹u› ; (‹S›) | int",
    "(‹S›) | float ; (‹N›) | clamp(‹n›, ‹n›) ; (‹N›) | round(‹n›) ; (‹N›) | let(v, v ‹a› v) ; (‹N› if ‹B› else ‹N›)",
  ),
  f: "sum ; avg ; min ; max ; first ; last ; length ; avg | default(0)",
  u: "abs ; floor ; ceil ; round ; round(1) ; int ; float",
  B: rules(
    "‹n› ‹o› ‹n› ; ‹N› ‹o› ‹N› ; input.b ; ‹B› and ‹B› ; (‹B› or ‹B›) ; not (‹B›) ; (‹V›) == (‹V›) ; (‹V›) != null",
    "(‹S›) == ‹s› ; ‹n› in ‹L› ; ‹s› not in ‹S› ; ‹s› in ‹T› ; ‹s› in input.r ; (‹V›) in [1, 2] ; (‹V›) in ['a', null]",
    "(‹S›) | starts_with(‹s›) ; (‹S›) | ends_with(‹s›) ; ‹g› | exists ; (‹R›) | any(‹t›) ; (‹R›) | map(‹t›) | all(it)",
  ),
  S: rules(
    "‹s› ; (‹S›) | ‹w› ; ‹s› + ‹S› ; (‹V›) | string ; (‹V›) | to_json ; (‹L›) | join(‹s›) ; (‹T›) | join('-') ; (‹T›) | max",
    "(‹S›) | slice(‹N›) ; (‹S›) | slice(‹n›, ‹n›) ; (‹N›) | fixed(‹n›) ; (‹T›) | last",
  ),
  w: "upper ; lower ; trim ; url_encode ; strip_prefix(‹s›) ; strip_suffix(‹s›) ; replace(‹s›, ‹s›) ; replace('a', '$&')",
  L: rules(
    "input.ns ; [1, 2 * 3, ‹n›] ; (‹L›) | where(it ‹o› ‹n›) ; (‹L›) | map(it ‹a› ‹n›) ; (‹R›) | map(it.n) ; (‹L›) + (‹L›)",
    "(‹L›) | slice(‹n›, ‹N›) ; (‹L›) | ‹l› ; (‹R›) | map(r, input.ns | where(it > r.n) | length) ; [‹L›, ‹L›] | flatten",
  ),
  l: "reverse ; sort ; unique ; slice(1) ; sort_by(-it)",
  T: "input.ts ; (‹S›) | split(‹s›) ; (‹R›) | map(it.s) ; input.r | keys ; (‹T›) | sort ; (‹T›) | unique ; (‹T›) | map(it | ‹w›)",
  R: rules(
    "input.rows ; (‹R›) | where(‹t›) ; (‹R›) | sort_by(it.x) ; (‹R›) | sort_by_desc(it.s) ; (‹R›) | slice(0, 2)",
    "(‹R›) | map({n: it.n ‹a› ‹n›, s: it.s, x: 2.0, b: true}) ; {a: input.r} | values ; [input.r, input.rows[0]]",
  ),
  X: "{{ ‹V› }} ; a{{ ‹N› }}é{{ ‹S› }} ; {{ ‹B› }}{{ ‹L› }}",
};

const lemonade = {
  E: "‹B› ; ‹N›",
  v: "${input.n} ; ${input.s} ; ${input.b} ; ${input.r} ; ${input.rows} ; ${input.rows.0.x} ; ${input.gone} ; ${input.r.0}",
  n: "${input.n} ; ${input.x} ; ${input.ns.0} ; 2 ; -1 ; 0.5 ; 0",
  o,
  a: "+ ; - ; * ; /",
  N: "‹n› ; ‹n› ‹a› ‹N› ; (‹N›) ‹a› ‹n›",
  B: "‹n› ‹o› ‹n› ; ‹N› ‹o› ‹N› ; ‹v› ; !‹v› ; ‹v› == ‹v› ; ‹v› != null ; ‹v› == 'a' ; ‹B› && ‹B› ; (‹B› || ‹B›)",
  X: "a‹v› ; ‹v›-${input.x}",
};

const lwir = {
  E: "‹B› ; ‹V›",
  v: "input.n ; input.x ; input.s ; input.b ; input.r ; input.r.n ; input.ns[0] ; input.gone ; steps.a.output.n ; 2 ; 'a' ; null",
  o: `${o} ; === ; !==`,
  V: "‹v› ; coalesce(input.gone, ‹V›, ‹V›) ; coalesce(‹V›, ‹V›) ; len(‹V›) ; upper(‹V›) ; lower(input.t) ; json(‹V›)",
  B: "‹v› ‹o› ‹v› ; ‹V› ‹o› ‹V› ; ‹v› ; ‹B› && ‹B› ; ‹B› || ‹B›",
  X: "a{{ ‹V› }} ; {{ ‹V› }}{{ ‹B› }}",
};

const pyconveyor = {
  E: "‹B› ; ‹V›",
  v: "ctx.n ; ctx.x ; ctx.b ; ctx.s ; ctx.r ; ctx.ns ; ctx.gone.k ; ctx.rows[0].s ; ctx.ns[-9] ; steps.a.output ; 2.0 ; 'a' ; None",
  o,
  V: "‹v› ; (‹V› or ‹V›) ; (‹V› and ‹V›) ; first_non_none(‹V›, ‹V›) ; len(‹V›) ; (‹V› if ‹B› else ‹V›) ; ctx.r[‹V›] ; ctx.ns[‹V›]",
  B: "‹v› ‹o› ‹v› ; ‹V› == ‹V› ; ‹V› is not None ; ‹v› in ‹V› ; ‹v› not in ('a', 'b') ; not ‹V› ; ‹B› and ‹B›",
  X: "a{{ ‹V› }} ; {{ ‹V› }}{{ ‹B› }}",
};

const github = {
  E: "‹B› ; ‹V›",
  v: rules(
    "inputs.n ; inputs.x ; inputs.s ; inputs.t ; inputs.b ; inputs.r ; inputs.R.S ; inputs.ns[0] ; inputs.gone.k ; vars.a",
    "env.gone ; 0 ; 1 ; 'A' ; 'É😀' ; '' ; '7' ; 'infinity' ; null ; true ; false",
  ),
  o,
  f: "contains ; startsWith ; endsWith",
  V: "‹v› ; (‹V› || ‹V›) ; (‹B› && ‹V›) ; case(‹B›, ‹V›, ‹V›) ; ‹c›",
  c: "inputs.rows.* ; inputs.rows.*.s ; inputs.*.N ; steps.*.output.s ; inputs.gone.* ; (inputs.rows.* || 1).s ; inputs.*.*",
  B: "‹v› == ‹v› ; ‹V› ‹o› ‹V› ; !‹V› ; ‹f›(‹V›, ‹v›) ; contains(inputs.ts, ‹V›) ; contains(‹c›, ‹v›) ; success() && ‹v› ; !cancelled() ; always()",
  X: "a${{ ‹V› }} ; ${{ ‹V› }}",
};

const algal = {
  E: '‹B› ; ‹N› ; ‹L› ; ‹S› ; ‹V› ; {"a": ‹N›, "b": ‹V›}',
  n: '["get", "input", "n"] ; ["get", "input", "r", "x"] ; 2 ; 0.5 ; 0 ; -1',
  s: '["get", "input", "s"] ; ["get", "input", "t"] ; "a" ; "É"',
  a: "add ; sub ; mul ; div ; mod ; max ; min",
  u: "neg ; abs ; floor ; ceil ; round",
  o: "lt ; lte ; gt ; gte ; eq ; neq",
  w: "upper ; lower ; trim",
  f: "scontains ; starts ; ends",
  V: rules(
    '["get", "input", "gone", "k"] ; ‹N› ; ‹S› ; ["get", "input", "rows"] ; ["get", "input", "r", ‹S›] ; null',
    '["get", "input", "ns", ‹N›] ; ["get", "gone"] ; ["quote", {"a": [1]}] ; ["let", "v", ‹V›, ["list", ["get", "v"]]]',
  ),
  N: rules(
    '‹n› ; ["‹a›", ‹N›, ‹N›] ; ["add", ‹n›, ‹N›, ‹n›] ; ["‹u›", ‹N›] ; ["if", ‹B›, ‹N›, ‹n›] ; ["len", ‹L›] ; ["slen", ‹S›]',
    '["clamp", ‹N›, ‹n›, ‹n›] ; ["fold", ‹L›, 0, "t", "i", ["‹a›", ["get", "t"], ["get", "i"]]]',
  ),
  S: '‹s› ; ["sconcat", ‹S›, ‹s›, ‹S›] ; ["‹w›", ‹S›] ; ["toText", ‹N›]',
  B: '["‹o›", ‹n›, ‹n›] ; ["‹o›", ‹V›, ‹V›] ; ["‹f›", ‹S›, ‹s›] ; ["contains", ‹L›, ‹V›] ; ["and", ‹B›, ‹B›] ; ["not", ‹B›]',
  L: rules(
    '["get", "input", "ns"] ; ["filter", ‹L›, "i", ["‹o›", ["get", "i"], ‹n›]] ; ["map", ‹L›, "i", ‹V›] ; ["reverse", ‹L›]',
    '["list", 1, ‹N›] ; ["fold", ‹L›, 0, "t", "i", ["list", ["get", "t"]]]',
  ),
};

export const GRAMMARS = { flow, lemonade, lwir, pyconveyor, github, algal };

const TEXTS = ["a", "b", "A", "", "n", "é😀", " É ß\n", "7", "-0", "2.5", "a, b, a", "İK", "\u0085a\ufeff", "it's (a)"];
const NUMBERS = [0, 1, 2, 3, -1, -2, 0.5, -0.25, 2.675, 0.1 + 0.2, 1e-7];
const ODD_JSON = [
  ...[null, true, "7", 0, -0, 2 ** 53, 1 - 2 ** 53, 1e15, 1e21, 1e308, -5e-324, [], [1], {}, { a: 1 }, { toJSON: 1 }],
  ...[
    "x".repeat(300),
    "é€".repeat(900),
    "2027-01-01T00:00:00Z",
    "2027-01-01T01:00:00+02:00",
    "\uff5e",
    Array(40).fill(1),
  ],
];

class Instance {
  n = 1;
  get s() {
    return "a";
  }
}

const ODD = [
  ...[
    undefined,
    NaN,
    Infinity,
    "\ud800",
    7n,
    new Date(0),
    new Map(),
    () => 1,
    Symbol(),
    new Instance(),
    new String("a"),
  ],
  ...[
    [undefined],
    Array(2),
    { n: undefined },
    { toJSON: () => ({ n: 1, gone: 2 }) },
    Object.create({ n: 1 }),
    { "\ud800": 1 },
  ],
  ...[
    Object.defineProperty({ x: 1 }, "n", { value: 1 }),
    Object.assign(Object.create(null), { n: 1 }),
    new Uint8Array(2),
  ],
  ...[Object.assign([1], { toJSON: () => [2] }), new Proxy({}, { get: (_, key) => (key === "n" ? 1 : undefined) })],
];

/** Makes a context, in which now and then a value is odd. With `isJson`, it is still plain JSON. */
export function context(pick, isJson) {
  const odd = isJson ? ODD_JSON : [...ODD_JSON, ...ODD, ...ODD];
  const chances = Array.from({ length: pick([6, 30, 1000]) }, (_, at) => at === 0);
  const mostly = (usual) => (pick(chances) ? pick(odd) : usual);
  const some = (make) => mostly(Array.from({ length: pick([0, 1, 3, 5, 20]) }, () => mostly(make())));
  const record = () => ({
    n: mostly(pick([0, 1, 2, -1, 5])),
    x: mostly(pick(NUMBERS)),
    s: mostly(pick(TEXTS)),
    b: mostly(pick([true, false])),
  });
  const input = {
    ...record(),
    t: mostly(pick(TEXTS)),
    r: mostly(record()),
    rows: some(record),
    ns: some(() => pick(NUMBERS)),
    ts: some(() => pick(TEXTS)),
  };
  return {
    input,
    inputs: input,
    ctx: input,
    steps: { a: { output: input.r } },
    job: pick([{ status: "Failure" }, null, {}]),
  };
}
