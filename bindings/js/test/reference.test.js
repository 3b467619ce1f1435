// The reference of a language, for a model's prompt.

import assert from "node:assert/strict";
import { test } from "node:test";

import { reference } from "flowexpr";

test("the reference ends with the host's filters and roots", () => {
  const text = reference({ types: { title: "string" }, functions: { "acme.slug": { call: String, input: "string" } } });
  assert.ok(text.startsWith(reference()));
  assert.ok(text.includes("- string | acme.slug() gives json.\n"));
  assert.ok(text.endsWith("- title: string\n"));
  assert.ok(reference({ dialect: "lwir" }).startsWith("# lwir\n"));
});
