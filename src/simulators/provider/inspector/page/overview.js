// The first view of a record: why it went as it did.

import { arrival } from "./arrival.js";
import { h } from "./dom.js";
import { code, facts, note, prose, section } from "./parts.js";
import { hasFailed, isHttp, isOpen } from "./records.js";
import { timeline } from "./timeline.js";
import { commandLine, dotted, invocation, number, text } from "./words.js";

export function overview(record, attempts, onPick) {
  if (!isHttp(record)) return OF_FAKES.get(record.type)(record);
  const hasTimeline = attempts.length > 1 || (record.timeline && !record.miss);
  return [
    record.nearest?.failed && nearestRule(record.nearest),
    hasTimeline && section("Timeline", timeline(record, attempts, onPick)),
    record.turn && section("Exchange", h(".exchange", asked(record), answered(record))),
    record.status >= 400 && !record.miss && shown("Error", record.response?.body),
    section("Details", details(record)),
    record.shortened && note("This record is old, and lost its large values to the journal's size limit."),
  ];
}

const isUnfinished = (record) => hasFailed(record) || isOpen(record);

function nearestRule({ rule, failed }) {
  const table = h(
    "table.conditions",
    h("thead", h("tr", ["Condition", "The rule wants", "The request has"].map((title) => h("th", title)))),
    h(
      "tbody",
      failed.map(({ field, wanted, got }) =>
        h("tr", h("th", field), h("td.wanted.ok", prose(wanted)), h("td.got.bad", prose(got))),
      ),
    ),
  );
  return section(["Nearest rule ", h("code", rule)], table);
}

const part = (who, ...content) => h(".part", h("span.who", who), h(".what", ...content));

function asked({ user, result }) {
  return [part("User", prose(user)), result !== null && part("Tool result", h("code", prose(result)))];
}

function answered(record) {
  const sent = isUnfinished(record) && arrival(record);
  const [tone, label] = isOpen(record) ? ["live", "not sent yet"] : ["warn", "never sent"];
  const unsent = (words) => [h(`span.edge.${tone}`, label), h("span.unsent", words)];
  return record.reply.map(({ say, think, call, ...aside }, place) => {
    if (call) {
      const written = h("code", prose(invocation(call)));
      return part("Call", sent?.[place] === 0 ? unsent(written) : written);
    }
    const whole = say ?? think;
    if (whole === undefined) return part("Provider", h("code", prose(JSON.stringify(aside))));
    const edge = sent?.[place] ?? whole.length;
    const words = [prose(whole.slice(0, edge)), edge < whole.length && unsent(prose(whole.slice(edge)))];
    return part(say === undefined ? "Thinking" : "Reply", words);
  });
}

function details(record) {
  const { method, path, wire, model, stream, cli, side, turn, step, tools, rule } = record;
  const { stop, usage } = isUnfinished(record) ? {} : record;
  const tokens = Object.entries(usage ?? {}).filter(([, amount]) => amount);
  return facts([
    ["Rule", rule],
    ["Place", side ? `side request: ${side}` : turn && `turn ${turn}, step ${step}`],
    ["Model", model],
    ["Route", dotted([method, path].join(" "), wire, stream && "streaming")],
    ["Client", cli],
    ["Tools offered", tools?.join(", ")],
    ["Stop", stop],
    ["Tokens", dotted(...tokens.map(([kind, amount]) => `${number(amount)} ${kind.replace("_", " ")}`))],
  ]);
}

const shown = (title, value) => text(value ?? "") !== "" && section(title, code(value));

const OF_FAKES = new Map(
  Object.entries({
    start: (record) => [shown("Command", commandLine(record)), shown("Folder", record.cwd)],
    stdin: (record) => shown("Text", record.text),
    exit: ({ status }) => facts([["Status", status]]),
    hook: ({ command, stdout, stderr, payload }) => [
      shown("Command", command),
      shown("Its stdout", stdout),
      shown("Its stderr", stderr),
      shown("Payload", payload),
    ],
    approval: ({ id, name, by }) => facts([["Tool", name], ["Decided by", by], ["Call", id]]),
    tool: ({ id, args, output, changed, exit }) => [
      shown("Arguments", args),
      shown("Output", output),
      shown("Files changed", changed.join("\n")),
      section("Details", facts([["Exit status", exit], ["Call", id]])),
    ],
    unsupported: ({ what }) => shown("What", what),
  }),
);
