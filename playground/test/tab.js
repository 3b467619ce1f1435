// One tab, as a user works it. In a selector, what follows ` .cm-` is looked for in an editor's shadow root too.

/* global document, all */

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

import axe from "axe-core";

/** How long a test waits for anything before it fails, in milliseconds. Only a broken page takes this long. */
export const PATIENCE = 120_000;

function prepare() {
  globalThis.all = (selector) => {
    const [, outer, inner] = selector.match(/^(.*?) ?(\.cm-.*)$/) ?? [];
    const hosts = inner ? [...document.querySelectorAll(`${outer} .editor`)] : [];
    return [
      ...document.querySelectorAll(selector),
      ...hosts.flatMap((host) => [...host.shadowRoot.querySelectorAll(inner)]),
    ];
  };
  document.addEventListener("securitypolicyviolation", (event) =>
    console.error(`breach of ${event.violatedDirective}`),
  );
}

export class Tab {
  /** The browser's complaints: exceptions, logged errors and breaches of the policy. */
  complaints;

  static async open(context, address, viewport, complaints = []) {
    const tab = Object.assign(new Tab(), { complaints });
    const page = (tab.page = await context.newPage());
    page.on("pageerror", (error) => tab.complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && tab.complaints.push(message.text()));
    page.setDefaultTimeout(PATIENCE);
    await page.setViewport(viewport);
    await page.evaluateOnNewDocument(prepare);
    await page.goto(address);
    await tab.settled();
    return tab;
  }

  /** Opens another tab of the same browser, which shares the storage and the list of complaints. */
  another(address) {
    return Tab.open(this.page.browserContext(), address, this.page.viewport(), this.complaints);
  }

  /** Waits until `read` gives what `fits`, and returns the last that it gave. The page may be replaced meanwhile. */
  async until(read, fits) {
    for (const deadline = Date.now() + PATIENCE; ; await pause(25)) {
      const found = await read().catch(() => undefined);
      if ((found !== undefined && fits(found)) || Date.now() > deadline) return found;
    }
  }

  /** Waits until the script `condition` is true in the page. */
  async holds(condition) {
    assert(await this.until(() => this.page.evaluate(condition), Boolean), condition);
  }

  /** Gives what `read` makes of the elements that `selector` finds. It runs in the page. */
  async read(selector, read, ...given) {
    const elements = await this.page.evaluateHandle((selector) => all(selector), selector);
    return elements.evaluate(read, ...given);
  }

  texts(selector) {
    return this.page.evaluate((selector) => all(selector).map((element) => element.textContent), selector);
  }

  box(selector) {
    return this.page.evaluate((selector) => all(selector)[0].getBoundingClientRect().toJSON(), selector);
  }

  /** Waits until the texts of the elements that `selector` finds are `expected`, each a string or a pattern. */
  async shows(selector, ...expected) {
    const fits = (texts) =>
      texts.length === expected.length && texts.every((text, at) => expected[at].test?.(text) ?? expected[at] === text);
    const texts = await this.until(() => this.texts(selector), fits);
    assert(texts && fits(texts), `${selector} shows ${JSON.stringify(texts)}, not ${expected.join(" | ")}`);
  }

  /** Waits until the page shows the answer for its texts. */
  settled() {
    return this.shows("[aria-busy=false]", /^/);
  }

  /** Chooses in each list, by its id, the first option with that text or pattern. */
  async choose(choices) {
    for (const [id, wanted] of Object.entries(choices)) {
      const options = await this.read(`#${id} option`, (options) => options.map(({ text, value }) => [text, value]));
      const option = options.find(([text]) => wanted.test?.(text) ?? wanted === text);
      assert(option, `#${id} has no ${wanted} among ${options}`);
      await this.page.select(`#${id}`, option[1]);
      await this.settled();
    }
  }

  /** Presses keys, each of which may be written with a modifier, as `Control+i`. */
  async press(...keys) {
    for (const [, modifier, key] of keys.map((keys) => keys.match(/^(?:(\w+)\+)?(.+)$/))) {
      if (modifier) await this.page.keyboard.down(modifier);
      await this.page.keyboard.press(key === "Space" ? " " : key);
      if (modifier) await this.page.keyboard.up(modifier);
    }
  }

  type(text) {
    return this.page.keyboard.type(text);
  }

  /** An answer that is still to come would move or replace the element, so this waits for it first. */
  async click(selector) {
    await this.settled();
    await (await this.page.evaluateHandle((selector) => all(selector)[0], selector)).click();
  }

  /** Pastes `text` over all that is in the editor with the id `editor`, and leaves the caret at its end. */
  async write(editor, text) {
    await this.read(`#${editor} .cm-content`, ([content]) => content.focus());
    await this.press(process.platform === "darwin" ? "Meta+a" : "Control+a");
    if (text === "") return this.press("Backspace");
    const paste = ([content], text) =>
      content.dispatchEvent(
        Object.assign(new Event("paste", { cancelable: true }), { clipboardData: { getData: () => text } }),
      );
    await this.read(`#${editor} .cm-content`, paste, text);
  }

  /** Waits for an up-to-date list with just these completions. CodeMirror ignores keys until its list is 75 ms old. */
  async offers(...labels) {
    await this.shows(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) .cm-completionLabel", ...labels);
    const now = () => this.page.evaluate("Date.now()");
    const seen = await now();
    await this.until(now, (time) => time > seen + 75);
  }

  /** Each rule of axe-core that the page breaks, with the elements that break it. */
  async violations() {
    await this.page.evaluate(`${axe.source}; undefined`);
    return this.page.evaluate(async () => {
      const { violations } = await globalThis.axe.run({ preload: false });
      return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(", ")}`);
    });
  }
}
