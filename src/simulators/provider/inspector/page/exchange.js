// What a request said, and each part of the reply, with a mark where the response broke off.

import { attrs, h } from "./dom.js";
import { code, note, prose } from "./parts.js";
import { isOpen, isUnfinished } from "./records.js";
import { count, dotted, invocation, text } from "./words.js";

// Not SVG, which is a document of its own.
const PICTURE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/;
const BASE64 = /^[\w+/\r\n-]+=*\s*$/;
// The id of an upload is made of the same characters.
const UPLOAD = /^files?[-_/][\w-]{0,80}$/;

export function exchange(record) {
  const { user, result, reply, derived = {} } = record;
  const isUnknown = isUnfinished(record) && !derived.sent && reply.length > 0;
  return h(
    ".exchange",
    part("User", prose(user)),
    result !== null && part("Tool result", h("code", prose(result))),
    derived.files?.length > 0 && part("Attached", derived.files.map(file)),
    reply.map((scripted, place) => replied(scripted, derived.sent?.[place] ?? true, edge(record))),
    isUnknown && note("This is the reply as scripted. The journal does not say how much of it was sent."),
  );
}

const part = (who, ...content) => h(".part", h("span.who", who), h(".what", attrs({ dir: "auto" }), ...content));

function edge(record) {
  const isHalfSent = !record.stream && record.status === 200;
  const [tone, label] = isOpen(record) ? ["live", "not sent yet"] : ["warn", `never sent${isHalfSent ? " whole" : ""}`];
  return h(`span.edge.${tone}`, attrs({ dir: "ltr" }), label);
}

/** `sent` is true, false, or the beginning that was sent. */
function replied({ say, cite, think, call, search, code: program, native }, sent, mark) {
  const cut = (whole, start = sent) => {
    if (sent === true) return prose(whole);
    const rest = start ? whole.slice(start.length) : whole;
    return [start && prose(start), mark, h("span.unsent", prose(rest))];
  };
  const isBegun = typeof sent === "string";
  if (call) return part("Call", h("code", isBegun ? cutCall(call, sent, cut) : cut(invocation(call))));
  if (think !== undefined) return part("Thinking", cut(think));
  if (say !== undefined) return part("Reply", cut(say), (cite ?? []).map((cited) => source("Cites ", cited)));
  if (search) return part("Search", cut(search.query), search.results.map((found) => source("", found)));
  if (program) return part("Code", h("code", cut(program.source)), program.output && code(program.output));
  return part("Native", h("code", cut(text(native))));
}

/** Its arguments are shown as the text that was being streamed. */
function cutCall({ name, args, raw_args }, sent, cut) {
  const whole = raw_args ?? JSON.stringify(args);
  return cut(`${name}(${whole.startsWith(sent) ? whole : `${sent}…`})`, `${name}(${sent}`);
}

/** An address is text, and no link: nothing that a request or a scenario names is fetched. */
function source(lead, { title, url, text: quoted, native }) {
  const lines = [title && url, quoted].map((line) => line && h("p", prose(line)));
  return h(".source", attrs({ dir: "ltr" }), lead, prose(native ?? (title || url)), lines);
}

function file({ media_type, name, source: data, text: content }) {
  const isInline = BASE64.test(data) && !UPLOAD.test(data);
  const base64 = isInline && data.replaceAll("-", "+").replaceAll("_", "/").replace(/[\s=]/g, "");
  const size = isInline && count(Math.floor((base64.length * 3) / 4), "byte");
  const src = `data:${media_type};base64,${base64}`;
  return h(
    "figure.file",
    isInline && PICTURE.test(media_type) && h("img", attrs({ src, alt: name || "An image of the request" })),
    h("figcaption", dotted(name, media_type, size, !isInline && data, !isInline && data && "not fetched")),
    content && code(content),
  );
}
