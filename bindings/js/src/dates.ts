// A timestamp has an offset and nanoseconds, which a `Date` has not. The ones that we make remember them.

const exactForms = new WeakMap<Date, { millis: number; text: string }>();

export function dateOf(millis: number, text: string): Date {
  const date = Object.defineProperty(new Date(millis), "toJSON", { value: toJSON, writable: true, configurable: true });
  exactForms.set(date, { millis, text });
  return date;
}

/** The timestamp that `date` was made from, unless it has been changed since. */
export function exactForm(date: Date): string | undefined {
  const form = exactForms.get(date);
  return form?.millis === Date.prototype.getTime.call(date) ? form.text : undefined;
}

function toJSON(this: Date): string {
  return exactForm(this) ?? Date.prototype.toJSON.call(this);
}
