// The rows of the list: a heading for each conversation, and under it those of its records that are wanted.

import { attrs, h } from "./dom.js";
import { icon } from "./icons.js";
import { elapsed, isOpen, leaves, remembered } from "./records.js";
import { isProblem, verdictOf } from "./verdicts.js";
import { dotted, duration, excerpt } from "./words.js";

const HEIGHTS = { heading: 44, request: 50, other: 30 };

export function rowsOf(conversations, attemptsOf, { query, onlyProblems }) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const isWanted = (record) =>
    (!onlyProblems || isProblem(record)) && words.every((word) => searched(record).includes(word));
  return conversations.flatMap((conversation) => {
    const records = conversation.records.filter(isWanted);
    if (!records.length) return [];
    const rows = records.map((record) =>
      record.type === "request"
        ? { record, height: HEIGHTS.request, draw: () => requestRow(record, attemptsOf.get(record.serial)) }
        : { record, height: HEIGHTS.other, draw: () => otherRow(record) },
    );
    return [{ height: HEIGHTS.heading, draw: () => heading(conversation) }, ...rows];
  });
}

// What sets a record apart. Each request repeats its conversation, and all have much the same time, path and state.
const SEARCHED = [
  ...["user", "result", "reply", "rule", "route", "model", "side", "miss", "error", "warnings"],
  ...["argv", "text", "command", "stdout", "stderr", "reason", "name", "args", "output", "changed", "what", "detail"],
];

const searched = remembered((record) => {
  const { line, badge } = verdictOf(record);
  return leaves([line, badge, SEARCHED.map((field) => record[field])]).join("\n").toLowerCase();
});

const directed = (selector, words) => h(selector, attrs({ dir: "auto", title: words }), words);

function heading({ opening, cli, records: [first], title: given, subtitle, starts }) {
  if (given) return h(".heading", directed("b", excerpt(given)), subtitle && h("span", subtitle));
  const title = starts > 1 ? `${starts} runs that the journal does not tell apart` : titleOf(opening, first, cli);
  const { wire, model } = opening ?? first;
  return h(".heading", directed("b", title), h("span", dotted(cli || model || wire)));
}

const titleOf = (opening, first, cli) =>
  excerpt(opening?.user) || (first.type === "request" ? dotted(first.path) : dotted(cli)) || "Records";

function requestRow(record, attempts) {
  const { line, badge, ...look } = verdictOf(record);
  const { side, turn, step, rule, wire } = record;
  const place = side ? dotted(side) : turn ? dotted(turn > 1 && `turn ${turn}`, `step ${step}`) : wire;
  const attempt = attempts.length > 1 && `attempt ${attempts.indexOf(record) + 1}`;
  return h(
    `.row.request.${look.tone}`,
    h("span.glyph", icon(look.icon)),
    directed("span.line", line),
    badge && h("span.badge", excerpt(badge)),
    h("span.about", dotted(place, attempt, rule && `rule ${rule}`, record.transport && "WebSocket")),
    record.timeline && !isOpen(record) && h("span.time", duration(elapsed(record))),
  );
}

function otherRow(record) {
  const { line, badge, ...look } = verdictOf(record);
  return h(
    `.row.other.${look.tone}`,
    h("span.glyph", icon(look.icon)),
    directed("span.line", line),
    badge && h("span.badge", excerpt(badge)),
  );
}
