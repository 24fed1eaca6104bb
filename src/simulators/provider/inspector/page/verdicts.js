// What became of a record, in words.
//
// A verdict has a `tone` (ok, warn, bad, live or quiet) and an `icon`; a `line` and a `badge` for the list;
// and a `headline` and a `story` for the detail.

import { events, heldAt, isOpen, remembered } from "./records.js";
import { commandLine, count, dotted, excerpt, invocation } from "./words.js";

export const verdictOf = remembered((record) => {
  try {
    return warned(JUDGES.get(record.type)(record), record.warnings);
  } catch {
    // A later release may add types, and anybody can edit a file.
    const line = excerpt(record.type);
    return { tone: "quiet", icon: "dots", line, headline: line, story: "The inspector cannot explain this record." };
  }
});

/** A warning makes a problem of what went well otherwise. */
function warned(verdict, warnings) {
  if (!warnings?.length || !["ok", "quiet"].includes(verdict.tone)) return verdict;
  return { ...verdict, tone: "warn", icon: "alert", badge: count(warnings.length, "warning") };
}

export const isProblem = (record) => ["warn", "bad"].includes(verdictOf(record).tone);

const FAULTS = new Map([
  ["error", "an error event ended the stream"],
  ["truncate", "the body ended early"],
  ["disconnect", "the connection was closed"],
  ["reset", "the connection was reset"],
  ["stall", "the server fell silent"],
  ["garbage", "a frame came that does not parse"],
]);

const capital = (sentence) => sentence[0].toUpperCase() + sentence.slice(1);

function request(record) {
  if (record.miss) return miss(record);
  if (heldAt(record)) return held(record);
  if (record.fault && hasStruck(record)) return fault(record);
  if (record.status >= 400 && !isScripted(record)) return refused(record);
  if (record.outcome === "cancelled" || record.outcome === "cut") return brokenOff(record);
  const line = gist(record);
  if (isOpen(record)) {
    return { tone: "live", icon: "dots", badge: "Open", line, headline: "In progress", story: sofar(record) };
  }
  const tone = record.status >= 400 ? "warn" : record.rule || isScripted(record) ? "ok" : "quiet";
  return { tone, icon: record.rule ? "check" : "route", line, ...answered(record) };
}

const isScripted = ({ route }) => Boolean(route) && route !== "default";

/** The client can leave before the fault's turn comes. A fake's own requests have no timeline to say so. */
const hasStruck = (record) => !record.timeline || events(record).some(({ event }) => event === "fault");

function gist({ reply, method, path, transport }) {
  const blocks = (reply ?? []).map(({ say, call, search }) => (call ? invocation(call) : (say ?? search?.query)));
  return dotted(...blocks) || (reply ? "No text" : `${transport ? "WebSocket" : method} ${path}`);
}

function answered(record) {
  const { rule, route, status } = record;
  if (isScripted(record)) return { badge: status, headline: `Answered by route “${route}”` };
  if (rule === "upstream") return { badge: status, headline: "Relayed upstream", story: "No rule applied." };
  return { badge: status, headline: rule ? `Answered by rule “${rule}”` : `Answered with ${status}` };
}

function sofar(record) {
  if (record.status === null) return "The client has had nothing yet, not even the headers.";
  const chunks = record.stream ? ` and ${count(record.chunks, "chunk")}` : "";
  return `The client has had status ${record.status}${chunks} so far.`;
}

function miss({ nearest, miss: message }) {
  const verdict = { tone: "bad", icon: "question", badge: "Miss" };
  if (!nearest?.failed?.length) {
    return { ...verdict, line: excerpt(message), headline: "The scenario had no answer", story: message };
  }
  const fields = nearest.failed.map(({ field }) => field).join(", ");
  return {
    ...verdict,
    line: excerpt(`No rule applies: “${nearest.rule}” fails on ${fields}`),
    headline: "No rule applies",
    story: `The nearest is “${nearest.rule}”, which fails ${count(nearest.failed.length, "condition")}.`,
  };
}

function held(record) {
  const headline = `Held at gate “${heldAt(record)}”`;
  return { tone: "live", icon: "pause", badge: "Held", line: headline, headline, story: sofar(record) };
}

function fault(record) {
  const { status, rule, route, fault: { kind, committed, strike } } = record;
  // A request that does not stream gets an HTTP error even when the scenario puts the fault after commit.
  const isHttpError = status >= 400;
  const what = isHttpError ? `the client got status ${status}` : (FAULTS.get(kind) ?? kind);
  const verdict = { tone: "warn", icon: "bolt", badge: isHttpError ? status : kind };
  const author = strike ? "A strike" : rule ? `Rule “${rule}”` : route && `Route “${route}”`;
  const blame = author ? ` ${author} scripts this.` : "";
  if (!committed || isHttpError) {
    const story = `${capital(what)} before any content.${blame}`;
    return { ...verdict, line: "Failed before commit", headline: "Failed before commit", story };
  }
  const story = `The client had status ${status} and ${contentBeforeFault(record)} when ${what}.${blame}`;
  return { ...verdict, line: "Failed after commit", headline: "Failed after commit", story };
}

function contentBeforeFault({ stream, chunks, fault: { after } }) {
  if (!stream) return after === 0 ? "none of the body" : "part of the body";
  return (chunks ?? after) === null ? "all the chunks" : count(chunks ?? after, "chunk");
}

function refused({ status, error, method, path }) {
  const line = excerpt(error || `${method} ${path}`);
  return { tone: "bad", icon: "cross", badge: status, line, headline: `Refused with ${status}`, story: error };
}

function brokenOff({ outcome, status, stream, chunks }) {
  const [badge, headline] = outcome === "cut" ? ["Cut", "The response was cut"] : ["Left", "The client left"];
  const when = status === null ? "before the headers" : `after ${stream ? count(chunks, "chunk") : "the headers"}`;
  return { tone: "warn", icon: "leave", badge, line: `${headline} ${when}`, headline, story: `It ended ${when}.` };
}

const DECISIONS = new Map([
  ["block", "said to block"],
  ["stop", "said to stop"],
  ["ask", "said to ask"],
  ["approve", "approved"],
]);

function hook({ event, command, exit, timed_out, decision, reason }) {
  const isPlain = exit === 0 && !["block", "stop"].includes(decision);
  const badge = timed_out ? "timed out" : (exit === 0 && decision) || `exit ${exit}`;
  const ending = timed_out ? "timed out" : `exited with ${exit}`;
  const headline = `${event} hook ${DECISIONS.has(decision) ? `${ending}, and ${DECISIONS.get(decision)}` : ending}`;
  const line = dotted(event, command);
  return { tone: isPlain ? "quiet" : "warn", icon: "hook", badge, line, headline, story: reason };
}

function approval({ name, allowed, by }) {
  const fate = `${allowed ? "allowed" : "denied"} by ${by}`;
  const line = excerpt(`${name} ${fate}`);
  return { tone: allowed ? "quiet" : "warn", icon: "shield", line, headline: `${name} was ${fate}` };
}

function tool({ name, args, denied, denied_by, executed, is_error, changed }) {
  const verdict = { icon: "tool", line: excerpt(invocation({ name, args })) };
  if (denied) return { ...verdict, tone: "warn", badge: "denied", headline: `${name} was denied by ${denied_by}` };
  if (is_error) return { ...verdict, tone: "warn", badge: "failed", headline: `${name} failed` };
  if (executed) {
    const story = changed.length > 0 && `It changed ${count(changed.length, "file")}.`;
    return { ...verdict, tone: "quiet", badge: "ran", headline: `${name} ran`, story };
  }
  const story = "Nothing really ran, because the scenario does not say execute: true.";
  return { ...verdict, tone: "quiet", badge: "simulated", headline: `${name} was simulated`, story };
}

function start(record) {
  return { tone: "quiet", icon: "prompt", line: excerpt(commandLine(record)), headline: `${record.cli} started` };
}

function stdin({ cli, text: input }) {
  return { tone: "quiet", icon: "prompt", badge: "stdin", line: excerpt(input), headline: `${cli} read its stdin` };
}

function exit({ cli, status }) {
  const headline = `${cli} exited with ${status}`;
  return { tone: status === 0 ? "quiet" : "warn", icon: "stop", line: headline, headline };
}

function unsupported({ cli, what }) {
  const headline = `The fake ${cli} does not model this`;
  return { tone: "bad", icon: "cross", badge: "unsupported", line: excerpt(what), headline, story: what };
}

const SAFE = ["recovered", "raised"];

function sweep({ name, verdict, detail }) {
  if (!verdict) return { tone: "quiet", icon: "flag", line: "The run ended", headline: "A run with no fault" };
  const tone = SAFE.includes(verdict) ? "ok" : "bad";
  const headline = `Case ${name}: ${verdict}`;
  return { tone, icon: "flag", badge: verdict, line: excerpt(detail), headline, story: detail };
}

const JUDGES = new Map(
  Object.entries({ request, service: request, hook, approval, tool, start, stdin, exit, unsupported, sweep }),
);
