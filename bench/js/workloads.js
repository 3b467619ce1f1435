// The work that is timed: a context, the same expression in each engine's language, and the right answer.

const path = (name) => ({ var: name });
const withSigns = (source) => source.replaceAll(" and ", " && ").replaceAll(" or ", " || ");

const FLAT = '(origin == "MOW" or country == "RU") and (value >= 100 or adults == 1)';
const NESTED = 'steps.run_a.output.timings.tps / steps.run_b.output.timings.tps > 1.05 and input.backend == "vulkan"';

const nestedGuard = {
  context: "run.json",
  answer: true,
  flow: NESTED,
  cel: withSigns(NESTED),
  jexl: withSigns(NESTED),
  logic: {
    and: [
      { ">": [{ "/": [path("steps.run_a.output.timings.tps"), path("steps.run_b.output.timings.tps")] }, 1.05] },
      { "===": [path("input.backend"), "vulkan"] },
    ],
  },
};

export const workloads = {
  "W1 flat guard": {
    context: "booking.json",
    answer: true,
    flow: FLAT,
    cel: '(origin == "MOW" || country == "RU") && (value >= 100.0 || adults == 1.0)',
    jexl: withSigns(FLAT),
    logic: {
      and: [
        { or: [{ "===": [path("origin"), "MOW"] }, { "===": [path("country"), "RU"] }] },
        { or: [{ ">=": [path("value"), 100] }, { "===": [path("adults"), 1] }] },
      ],
    },
  },
  "W2 nested guard": nestedGuard,
  "W3 template": {
    context: "run.json",
    answer: "Ticket 48213 for ada.lovelace at 0.85",
    flow: "Ticket {{ input.id }} for {{ input.user }} at {{ input.threshold }}",
    cel: '"Ticket " + string(input.id) + " for " + input.user + " at " + string(input.threshold)',
    jexl: '"Ticket " + input.id + " for " + input.user + " at " + input.threshold',
    logic: { cat: ["Ticket ", path("input.id"), " for ", path("input.user"), " at ", path("input.threshold")] },
  },
  "W4 1,000 objects": {
    context: "items.json",
    answer: 265_376,
    flow: "items | where(it.score > 0.5) | map(it.amount) | sum",
    cel: "sum(items.map(it, it.score > 0.5, it.amount))",
    jexl: "items[.score > 0.5]|sumOfAmounts",
    logic: {
      reduce: [
        { filter: [path("items"), { ">": [path("score"), 0.5] }] },
        { "+": [path("accumulator"), path("current.amount")] },
        0,
      ],
    },
  },
  "W5 1 MB context": { ...nestedGuard, context: "large-run.json" },
  "W6 compile and run": { ...nestedGuard, compiles: true },
};
