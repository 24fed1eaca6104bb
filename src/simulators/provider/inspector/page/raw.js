// The views of a record that explain nothing: what was on the wire, and what is in the journal.

import { code, facts, note, section } from "./parts.js";
import { isOpen } from "./records.js";

const LOST = "The body was let go to keep the journal within its size limit.";

export function request({ method, path, headers, body, shortened, transport }) {
  return [
    section("Route", code([transport ? "WebSocket" : method, path].join(" ").trim())),
    section("Body", shortened && !body ? note(LOST) : body === null ? note("It is empty.") : code(body)),
    headers && section("Headers", facts(Object.entries(headers))),
  ];
}

export function response(record) {
  const { status, response: sent, shortened } = record;
  if (sent === undefined) return note("The fake played the scenario in its own process, so nothing was sent.");
  if (sent === null) return note(isOpen(record) ? "Nothing has been sent yet." : "Nothing was sent.");
  return [
    section("Status and headers", facts([["status", status], ...Object.entries(sent.headers ?? {})])),
    section("Body", sent.body ? code(sent.body) : note(shortened ? LOST : "It is empty.")),
    record.transport && note("Each event went out as one message of the WebSocket, and the headers were not sent."),
    sent.truncated && note("The journal keeps only the first 4 MB of a response."),
  ];
}

export const whole = ({ derived, ...record }) => code(record);
