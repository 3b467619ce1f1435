// The recorded cases of every dialect, beside the answers of the native build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import * as full from "flowexpr";
import * as algal from "flowexpr/algal";
import * as flow from "flowexpr/flow";
import * as lite from "flowexpr/lite";
import * as lwir from "flowexpr/lwir";

import { compareHot } from "./hot.js";

const root = new URL("../../../", import.meta.url);
const folder = new URL("crates/flowexpr-testkit/conformance/", root);
const linesOf = (text) => text.split("\n").filter(Boolean);

/** The text of a case's context, in which `2.0`, large integers and the order of keys are as they were written. */
function contextText(line) {
  let [depth, start] = [0, -1];
  for (const { 0: token, index } of line.matchAll(/"(?:[^"\\]|\\.)*"\s*:?|[[\]{},]/g)) {
    if (depth === 1 && start >= 0 && (token === "," || token === "}")) return line.slice(start, index);
    if (depth === 1 && /^"context"\s*:$/.test(token)) start = index + token.length;
    depth += Number("[{".includes(token)) - Number("]}".includes(token));
  }
  return "{}";
}

const plain = (value) =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "bigint" ? Number(part) : part)));
const only = (want, got) => Object.fromEntries(Object.keys(want).map((key) => [key, got?.[key]]));

function respond({ compile, evaluate, FlowexprError }, { source, dialect, mode, types, returns, fuel }, context) {
  try {
    let program;
    try {
      program = compile(source, { dialect, mode, types, returns });
    } catch {
      evaluate(source, context, { dialect, mode, types, returns });
    }
    const outcome = program.run(context, { fuel });
    // The cases are JSON, so they write null for the `undefined` of `lwir`.
    return plain(dialect === "lwir" ? { ...outcome, value: outcome.value ?? null } : outcome);
  } catch (error) {
    assert(error instanceof FlowexprError, error);
    return plain({ error, fuel: error.fuel });
  }
}

function compare(request, response, native) {
  const { expect, id } = request;
  if (expect.error) assert.deepEqual(only(expect.error, response.error), plain(expect.error), id);
  else assert.deepEqual(only(expect, response), plain(expect), id);
  assert.equal(response.fuel, native.fuel, id);
  assert.equal(response.error?.message, native.error?.message, id);
}

for (const name of readdirSync(folder).filter((name) => name.endsWith(".jsonl"))) {
  const input = readFileSync(new URL(name, folder), "utf8");
  const answers = execFileSync("cargo", ["run", "--quiet", "--", "batch"], {
    cwd: root,
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  const natives = linesOf(answers).map((line) => JSON.parse(line));
  const all = linesOf(input).map((line, at) => ({
    request: JSON.parse(line),
    text: contextText(line),
    native: natives[at],
  }));
  const cases = all.filter(({ request }) => request.mode !== "document");
  assert(all.length > 0, name);

  // A file may hold documents alone.
  if (cases.length > 0) {
    test(`${name} on JSON text`, () => {
      for (const { request, text, native } of cases) compare(request, respond(full, request, text), native);
    });

    test(`${name} on hot programs`, () => {
      let answered = 0;
      for (const { request } of cases) {
        const { source, dialect, mode, types, returns, context = {}, fuel } = request;
        answered += compareHot(source, { dialect, mode, types, returns }, [context], { fuel, isJson: true });
      }
      assert(answered > 0 || cases.length < 50, "generated code has answered no case");
    });

    for (const [entry, api] of Object.entries({ lite, flow, lwir, algal })) {
      const own = cases.filter(({ request }) => entry === "lite" || (request.dialect ?? "flow").startsWith(entry));
      if (own.length === 0) continue;
      test(`${name} in flowexpr/${entry}, but for what it refuses to compile`, () => {
        let ran = 0;
        for (const { request, text, native } of own) {
          const response = respond(api, request, text);
          if (/this build of flowexpr has no/.test(response.error?.message)) {
            assert.equal(response.error.phase, "check", request.id);
            continue;
          }
          compare(request, response, native);
          ran++;
        }
        assert(ran > own.length / 2);
      });
    }
  }

  if (/^(algal|lwir)/.test(name)) {
    test(`${name} on objects`, () => {
      for (const { request, native } of cases) compare(request, respond(full, request, request.context), native);
    });
  }

  const documents = all.filter(({ request }) => request.mode === "document");
  if (documents.length > 0) {
    test(`the documents in ${name}`, () => {
      for (const { request, native } of documents) {
        const findings = full.check(request.source, { dialect: request.dialect });
        // Only JavaScript gives a finding a span.
        assert.deepEqual(
          findings.map((finding) => Object.fromEntries(Object.entries(finding).filter(([key]) => key !== "span"))),
          native.findings,
          request.id,
        );
        assert.equal(findings.filter(({ severity }) => severity === "error").length, request.expect.findings.length);
      }
    });
  }
}
