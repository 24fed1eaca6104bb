// The rows of the list: a heading for each conversation, and under it those of its records that are wanted.

import { attrs, h } from "./dom.js";
import { icon } from "./icons.js";
import { anyText, elapsed, isOpen, remembered } from "./records.js";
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

// Each request repeats its whole conversation, so a search of the bodies would find nearly all of them.
const searched = remembered((record) => {
  const { body, headers, response, timeline, tools, ...rest } = record;
  const { line, badge } = verdictOf(record);
  const texts = [];
  anyText([rest, line, String(badge ?? "")], (text) => void texts.push(text));
  return texts.join("\n").toLowerCase();
});

function heading({ opening, cli, records: [first], isOtherRoutes }) {
  if (isOtherRoutes) return h(".heading", h("b", "Other routes"));
  const title = excerpt(opening?.user) || (first.type === "request" ? dotted(first.path) : dotted(cli)) || "Records";
  const { wire, model } = opening ?? first;
  return h(".heading", h("b", attrs({ title }), title), h("span", dotted(cli || model || wire)));
}

function requestRow(record, attempts) {
  const { line, badge, ...look } = verdictOf(record);
  const { side, turn, step, rule, wire } = record;
  const place = side ? dotted(side) : turn ? dotted(turn > 1 && `turn ${turn}`, `step ${step}`) : wire;
  const attempt = attempts.length > 1 && `attempt ${attempts.indexOf(record) + 1}`;
  return h(
    `.row.request.${look.tone}`,
    h("span.glyph", icon(look.icon)),
    h("span.line", line),
    badge && h("span.badge", excerpt(badge)),
    h("span.about", dotted(place, attempt, rule && `rule ${rule}`)),
    record.timeline && !isOpen(record) && h("span.time", duration(elapsed(record))),
  );
}

function otherRow(record) {
  const { line, badge, ...look } = verdictOf(record);
  return h(
    `.row.other.${look.tone}`,
    h("span.glyph", icon(look.icon)),
    h("span.line", line),
    badge && h("span.badge", excerpt(badge)),
  );
}
