// The first view of a record: why it went as it did.

import { h } from "./dom.js";
import { exchange } from "./exchange.js";
import { code, facts, note, prose, section } from "./parts.js";
import { isHttp, isUnfinished } from "./records.js";
import { timeline } from "./timeline.js";
import { commandLine, dotted, number, text } from "./words.js";

export function overview(record, attempts, onPick) {
  if (!isHttp(record)) return OF_OTHERS.get(record.type)(record);
  const hasTimeline = attempts.length > 1 || (record.timeline && !record.miss);
  return [
    record.warnings?.length > 0 && section("Warnings", record.warnings.map((said) => h("p.warning.warn", prose(said)))),
    record.nearest?.failed && nearestRule(record.nearest),
    hasTimeline && section("Timeline", timeline(record, attempts, onPick)),
    record.turn && section("Exchange", exchange(record)),
    record.status >= 400 && !record.miss && shown("Error", answer(record)),
    record.status < 400 && record.route && shown("Answer", answer(record)),
    section("Details", details(record)),
    record.shortened && note("This record is old, and lost its large values to the journal's size limit."),
  ];
}

const answer = ({ response }) => (response?.body.includes("\ufffd") ? "It is not text." : response?.body);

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

function details(record) {
  const { method, path, wire, model, stream, cli, side, turn, step, tools, rule, route, transport, process } = record;
  const { stop, usage } = isUnfinished(record) ? {} : record;
  const tokens = Object.entries(usage ?? {}).filter(([, amount]) => amount);
  return facts([
    ["Rule", rule],
    ["Scripted route", route],
    ["Place", side ? `side request: ${side}` : turn && `turn ${turn}, step ${step}`],
    ["Model", model],
    ["Route", dotted([transport ? "WebSocket" : method, path].join(" "), wire, stream && "streaming")],
    ["Client", process || cli],
    ["Tools offered", tools?.join(", ")],
    ["Stop", stop],
    ["Tokens", dotted(...tokens.map(([kind, amount]) => `${number(amount)} ${kind.replace("_", " ")}`))],
  ]);
}

const shown = (title, value) => text(value ?? "") !== "" && section(title, code(value));

const OF_OTHERS = new Map(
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
    sweep: ({ request, fault, place, scenario, records }) => [
      shown("To play it again, add this to the scenario", scenario),
      section("Details", facts([["Request", request], ["Fault", fault], ["Place", place], ["Records", records]])),
    ],
  }),
);
