// Errors and findings carry fixes, whose spans count UTF-16 units.

import assert from "node:assert/strict";
import { test } from "node:test";

import { check, compile } from "flowexpr";

const apply = (text, { span, replacement }) => text.slice(0, span[0]) + replacement + text.slice(span[1]);

test("an error has a fix and the other faults", () => {
  assert.throws(
    () => compile({ a: "😀 {{ usre }}", b: "é{{ uesr }}" }, { mode: "template", types: { user: "string" } }),
    (error) => {
      const fixed = [error, ...error.others].map(({ source, fix }) => apply(source, fix));
      assert.deepEqual(fixed, ["😀 {{ user }}", "é{{ user }}"]);
      assert.match(error.render(), /uesr/);
      return error.fix.guess;
    },
  );
});

test("a finding has a fix", () => {
  for (const mark of ["", "\ufeff"]) {
    const text = `${mark}# 😀\nflow: 1\ninputs: {limit: 'int'}\noutputs: '{{ inputs.limt }}'\n`;
    assert.equal(apply(text, check(text)[0].fix), text.replace("limt", "limit"));
  }
});
