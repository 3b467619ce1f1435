// Runs each test in headless Chromium and Firefox, or in those that BROWSERS names, on plain files served from below the root.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";

import puppeteer from "puppeteer-core";

import { PATIENCE, Tab } from "./tab.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const OPTIONS = {
  chromium: {
    browser: "chrome",
    args: ["--disable-gpu", "--disable-quic", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  },
  firefox: { browser: "firefox" },
};

export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 640 };

const server = createServer(async ({ url }, response) => {
  const { pathname } = new URL(url, "http://localhost");
  const content = await readFile(new URL(`..${pathname}`, import.meta.url)).catch(() => undefined);
  response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(pathname)] ?? "text/plain" }).end(content);
}).listen(0, "127.0.0.1");
await once(server, "listening");

/** The address of a file in the playground's folder. */
export const addressOf = (path) => `http://127.0.0.1:${server.address().port}/${path}`;

export const linkTo = (state) => `#${deflateSync(JSON.stringify(state)).toString("base64url")}`;

const launched = new Map();

function launch(name) {
  if (!launched.has(name)) {
    const script = fileURLToPath(new URL("../../scripts/browser", import.meta.url));
    const executablePath = execFileSync(script, [name], { encoding: "utf8" }).trim();
    launched.set(name, puppeteer.launch({ ...OPTIONS[name], executablePath, timeout: PATIENCE }));
  }
  return launched.get(name);
}

after(async () => {
  await Promise.all([...launched.values()].map(async (browser) => (await browser).close()));
  server.close();
});

/**
 * A test in a tab with empty storage, which opens `path` with a link to `state` if there is one. No test may make the
 * browser complain, which it does of any breach of the page's policy.
 */
export function inTab(name, work, { path = "dist/index.html", state, viewport = LAPTOP } = {}) {
  for (const browser of process.env.BROWSERS?.split(",") ?? Object.keys(OPTIONS)) {
    test(`${browser}: ${name}`, async () => {
      const context = await (await launch(browser)).createBrowserContext();
      try {
        const tab = await Tab.open(context, addressOf(path) + (state ? linkTo(state) : ""), viewport);
        await work(tab, browser);
        assert.deepEqual(tab.complaints, []);
      } finally {
        await context.close();
      }
    });
  }
}
