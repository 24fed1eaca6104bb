// The attempts at one request, each as a lane: the wait, the commit point, the chunks, the gates and the fault.

import { attrs, h } from "./dom.js";
import { icon } from "./icons.js";
import { note } from "./parts.js";
import { elapsed, events, gap, heldAt, isOpen } from "./records.js";
import { verdictOf } from "./verdicts.js";
import { count, duration, excerpt } from "./words.js";

const MOST_LANES = 5;
const MOST_TICKS = 48;
// Or else the noise in a reply with no pace would look like a long wait.
const SHORTEST_SCALE_MS = 100;

export function timeline(record, attempts, onPick) {
  const isShown = ({ serial }) => serial === record.serial;
  const from = Math.max(0, Math.min(attempts.findIndex(isShown) - 2, attempts.length - MOST_LANES));
  const shown = attempts.slice(from, from + MOST_LANES);
  const later = attempts.length - from - shown.length;
  const longest = Math.max(SHORTEST_SCALE_MS, ...shown.map(elapsed));

  function lane(attempt, number) {
    const track = h("span.track", attempt.timeline ? marks(attempt, longest) : untimed(attempt));
    if (attempts.length === 1) return h(".lane", track);
    const link = { id: `lane-${number}`, "aria-current": isShown(attempt), onclick: () => onPick(attempt.serial) };
    return h("button.lane", attrs(link), h("span.number", String(number)), track);
  }

  return h(
    ".timeline",
    from > 0 && note(count(from, "earlier attempt")),
    shown.map((attempt, place) => [place > 0 && backoff(shown[place - 1], attempt), lane(attempt, from + place + 1)]),
    later > 0 && note(count(later, "later attempt")),
  );
}

function backoff(failure, retry) {
  const waited = gap(failure, retry);
  const what = retry.model === failure.model ? "retried" : `fell back to ${excerpt(retry.model)}`;
  return h("p.backoff", Number.isNaN(waited) ? what : `${what} after ${duration(waited)}`);
}

function untimed(record) {
  const { tone, icon: name, line } = verdictOf(record);
  return mark(tone, name, line);
}

function mark(tone, name, label, at) {
  const when = at !== undefined && h("small", duration(at));
  return h(`span.mark.${tone}`, h("span.pill", name && icon(name), h("span", excerpt(label))), when);
}

/** The stretches between the marks grow with their time, on one scale for all lanes. */
function marks(record, longest) {
  const drawn = [];
  let [since, writes] = [0, []];
  for (const event of events(record)) {
    if (event.event === "data" && event.chunks && record.stream) writes.push(event);
    const milestone = markOf(event, record);
    if (!milestone) continue;
    drawn.push(stretch(since, event.at, writes, longest), milestone);
    [since, writes] = [event.at, []];
  }
  if (isOpen(record) && !heldAt(record)) {
    drawn.push(stretch(since, elapsed(record), writes, longest), mark("live", "dots", "open"));
  }
  return [drawn, h("span", attrs({ style: { flexGrow: 100 - (100 * elapsed(record)) / longest } }))];
}

function markOf({ event, at, status, name, kind, outcome }, record) {
  const isHttpError = record.status >= 400;
  const { tone, icon: iconName } = verdictOf(record);
  if (event === "commit" && isHttpError) return mark(tone, iconName, status, at);
  if (event === "commit" && record.transport) return mark("commit", null, "commit", at);
  if (event === "commit" && record.fault?.committed === false) return mark("quiet", null, `headers ${status}`, at);
  if (event === "commit") return mark("commit", null, `commit ${status}`, at);
  if (event === "gate") return mark("live", "pause", name, at);
  if (event === "fault") return !isHttpError && mark("warn", "bolt", kind, at);
  if (event !== "end") return null;
  if (outcome === "cancelled") return mark("warn", "leave", "client left", at);
  if (record.fault?.kind === "stall") return mark("warn", "cross", "closed", at);
  if (record.fault || isHttpError) return null;
  return outcome === "cut" ? mark("warn", "cross", "cut", at) : mark("ok", "check", "done", at);
}

function stretch(from, to, writes, longest) {
  const grow = { flexGrow: (100 * (to - from)) / longest };
  if (!writes.length) return h("span.stretch", attrs({ style: grow }));
  const chunks = writes.reduce((sum, write) => sum + write.chunks, 0);
  const chunksPerTick = Math.ceil(chunks / MOST_TICKS);
  const ticks = [];
  let [sent, last] = [0, from];
  for (const { at, chunks: more } of writes) {
    for (sent += more; ticks.length * chunksPerTick < sent; last = at) {
      ticks.push([space(at - last), h("span.tick", attrs({ title: `at ${duration(at)}` }))]);
    }
  }
  return h("span.stretch.chunks", attrs({ style: grow }), ticks, space(to - last), h("small", count(chunks, "chunk")));
}

// Shares that add up to less than 1 would not fill their stretch.
const space = (milliseconds) => h("span", attrs({ style: { flexGrow: 1 + 100 * milliseconds } }));
