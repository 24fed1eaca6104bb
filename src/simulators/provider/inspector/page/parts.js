// The pieces that the views of a record are made of.

import { attrs, fill, h } from "./dom.js";
import { number, text } from "./words.js";

// Laying out megabytes of text would freeze the page.
const MOST_AT_FIRST = 50_000;
const JSON_TOKEN = /("(?:[^"\\\n]|\\.)*"(?::)?|\b(?:true|false|null)\b|-?\b\d[\d.e+-]*)/;

export const section = (title, ...children) => h("section", h("h3", title), ...children);

export const note = (words) => h("p.note", words);

/** Names and values. Those without a value are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => ![undefined, null, false, ""].includes(value));
  return h("dl.facts", known.map(([name, value]) => [h("dt", name), h("dd", prose(value))]));
}

export const prose = (value) => clipped(h("span.prose"), text(value), (shown) => shown);

/** Text as it is, or any other value as indented JSON. */
export function code(value) {
  const isText = typeof value === "string";
  const source = isText ? value : JSON.stringify(value, null, 2);
  const isJson = !isText || /^(event:|data:|\{|\[)/.test(source);
  return h(".code", clipped(h("pre"), source, isJson ? coloured : (shown) => shown), copyButton(source));
}

function clipped(element, source, draw) {
  const showAll = () => fill(element, source);
  const rest = source.length - MOST_AT_FIRST;
  const more = rest > 0 && h("button.more", attrs({ onclick: showAll }), `Show ${number(rest)} more characters`);
  fill(element, draw(source.slice(0, MOST_AT_FIRST)), more);
  return element;
}

function coloured(source) {
  const kind = (token) => (token.endsWith(":") ? "key" : token.startsWith('"') ? "string" : "literal");
  return source.split(JSON_TOKEN).map((part, place) => (place % 2 ? h(`span.${kind(part)}`, part) : part));
}

/** Browsers have no clipboard for a page that comes over plain HTTP from beyond loopback. */
function copyButton(source) {
  const onclick = async ({ target }) => {
    target.textContent = await navigator.clipboard.writeText(source).then(() => "Copied", () => "Cannot copy");
  };
  return navigator.clipboard && h("button.copy", attrs({ onclick }), "Copy");
}
