// The built page in headless Chromium, served as plain files from below the root.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

function serve() {
  const dist = new URL("../dist/", import.meta.url);
  const files = new Map(readdirSync(dist).map((name) => [`/play/${name}`, readFileSync(new URL(name, dist))]));
  return createServer(({ url }, response) => {
    response.writeHead(files.has(url) ? 200 : 404, { "content-type": TYPES[extname(url)] ?? "text/plain" });
    response.end(files.get(url));
  }).listen(0, "127.0.0.1");
}

/** One tab, which keeps every complaint of the browser's: exceptions, logged errors and breaches of the policy. */
class Tab {
  complaints = [];

  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.complaints.push(message.text()));
  }

  async choose(choices) {
    for (const [id, label] of Object.entries(choices)) await this.page.selectOption(`#${id}`, { label });
  }

  /** Replaces the text of the editor `source` or `data`, and leaves the caret at its end. */
  async write(editor, text) {
    await this.page.focus(`#${editor} .cm-content`);
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Takes the only completion. CodeMirror ignores Enter while its list is new or out of date. */
  async accept(label) {
    await this.shows(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) .cm-completionLabel", label);
    await this.page.waitForTimeout(100);
    await this.page.keyboard.press("Enter");
  }

  /** Waits until the texts of the elements that `selector` finds are `expected`, each a string or a pattern. */
  async shows(selector, ...expected) {
    const fits = (text, index) => expected[index]?.test?.(text) ?? expected[index] === text;
    for (const deadline = Date.now() + 20_000; ; await this.page.waitForTimeout(20)) {
      const texts = await this.page.locator(selector).allTextContents();
      if (texts.length === expected.length && texts.every(fits)) return;
      if (Date.now() > deadline) assert.deepEqual(texts, expected, `${selector} shows ${JSON.stringify(texts)}`);
    }
  }
}

export async function launch() {
  const executablePath = execFileSync(fileURLToPath(new URL("../../scripts/chromium", import.meta.url)), {
    encoding: "utf8",
  }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const server = serve();
  await once(server, "listening");
  const address = `http://127.0.0.1:${server.address().port}/play/index.html`;
  return {
    /** `options` are those of a context of Playwright's. */
    async open(fragment = "", options = {}) {
      const tab = new Tab(await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"], ...options }));
      await tab.page.goto(address + fragment);
      await tab.shows("#notice", /^(?!Loading)/);
      assert(await tab.page.isVisible("main"), await tab.page.textContent("#notice"));
      return tab;
    },
    async close() {
      server.close();
      await browser.close();
    },
  };
}
