// Writes the pages of docs/ to dist/manual as HTML, so that the playground can link to them wherever it is hosted.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";

const [docs, manual] = ["../../docs/", "../dist/manual/"].map((path) => new URL(path, import.meta.url));

const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function render(name) {
  const page = new URL(name, docs);
  const marked = new Marked(gfmHeadingId(), {
    renderer: {
      html: ({ text }) => (text.startsWith("<!--") ? "" : escaped(text)),
      link({ href, tokens }) {
        const [target, text] = [new URL(href, page), this.parser.parseInline(tokens)];
        // The rest of the repository is not on the site.
        if (target.protocol === "file:" && !target.href.startsWith(docs.href)) return text;
        return `<a href="${escaped(target.protocol === "file:" ? href.replace(/\.md(?=#|$)/, ".html") : href)}">${text}</a>`;
      },
    },
  });
  const [text, top] = [readFileSync(page, "utf8"), "../".repeat(name.split("/").length)];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'; img-src 'self'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(text.match(/^# (.*)$/m)?.[1].replaceAll("`", "") ?? name)} - flowexpr</title>
<link rel="icon" href="${top}icon.svg">
<link rel="stylesheet" href="${top}manual.css">
<nav><a href="${top}index.html">The playground</a></nav>
<main>${marked.parse(text)}</main>
`;
}

for (const name of readdirSync(docs, { recursive: true }).filter((name) => /\.(md|png|svg)$/.test(name))) {
  const target = new URL(name.replace(/\.md$/, ".html"), manual);
  mkdirSync(new URL(".", target), { recursive: true });
  if (name.endsWith(".md")) writeFileSync(target, render(name));
  else copyFileSync(new URL(name, docs), target);
}
