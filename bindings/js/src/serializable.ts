// `JSON.stringify` refuses a `BigInt`, so a report brings a `toJSON` of its own.

const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };

/** Gives `report` a hidden `toJSON`, which writes each `BigInt` with all of its digits. */
export function serializable<T extends object>(report: T): T {
  const toJSON = () => withoutBigInts({ ...report }, new Map());
  return Object.defineProperty(report, "toJSON", { value: toJSON, writable: true, configurable: true });
}

/** `done` has the answer for each part that was already seen, since a report shares parts. */
function withoutBigInts(value: unknown, done: Map<object, unknown>): unknown {
  // An engine that cannot write the digits as a number writes them as a string, which loses none of them.
  if (typeof value === "bigint") return (rawJSON ?? String)(String(value));
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  let copy = done.get(value);
  if (copy === undefined) {
    copy = Array.isArray(value)
      ? value.map((item) => withoutBigInts(item, done))
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutBigInts(item, done)]));
    done.set(value, copy);
  }
  return copy;
}
