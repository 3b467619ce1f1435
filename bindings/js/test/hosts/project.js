// A user's project in a temporary folder, with the packed tarball installed, and a browser to show its pages in.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFile, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PATH = [here("node_modules/.bin"), here("../../node_modules/.bin"), process.env.PATH].join(":");
// A child that inherits `NODE_TEST_CONTEXT` reports to the test runner instead of printing.
const env = { ...process.env, PATH, PWD: undefined, NODE_TEST_CONTEXT: undefined, DENO_NO_UPDATE_CHECK: "1" };

const temporary = realpathSync(mkdtempSync(join(tmpdir(), "flowexpr-")));
export const project = mkdtempSync(join(temporary, "project-"));
/** No `node_modules` can be found from this folder. */
export const elsewhere = mkdtempSync(join(temporary, "elsewhere-"));

/** Runs a command in the project, and gives what it prints. */
export function run(command, ...args) {
  return execFileSync(command, args, { cwd: project, env, encoding: "utf8", stdio: "pipe", timeout: 300_000 }).trim();
}

export function write(files, folder = project) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
}

write({ "package.json": "{}" });
// The build has just been made.
run("npm", "install", "--offline", `./${run("npm", "pack", "--ignore-scripts", "--silent", here("../.."))}`);

const browser = await chromium.launch({
  executablePath: run(here("../../../../scripts/browser"), "chromium"),
  args: ["--disable-gpu", "--disable-quic"],
});

after(async () => {
  await browser.close();
  rmSync(temporary, { recursive: true });
});

/** The first thing that the page at `url` logs or throws, or that the browser complains of. */
export async function visit(url) {
  const page = await browser.newPage();
  const said = new Promise((resolve) => {
    page.on("pageerror", (error) => resolve(error.message));
    page.on("console", (message) => message.type() !== "debug" && resolve(message.text()));
  });
  await page.goto(url, { timeout: 120_000 });
  return said.finally(() => page.close());
}

export const pageWith = (script) => `<!doctype html><link rel="icon" href="data:,">${script}`;

/** Serves `folder` under a strict content security policy, and visits a page of it. */
export async function visitFolder(folder, page = "index.html", scripts = "'self' 'wasm-unsafe-eval'") {
  const policy = `default-src 'none'; script-src ${scripts}; connect-src 'self'; img-src data:`;
  const server = createServer(({ url }, response) =>
    readFile(join(folder, url), (error, content) => {
      const headers = { "content-type": TYPES[extname(url)] ?? "text/plain", "content-security-policy": policy };
      response.writeHead(error ? 404 : 200, headers).end(content);
    }),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  return visit(`http://127.0.0.1:${server.address().port}/${page}`).finally(() => server.close());
}
