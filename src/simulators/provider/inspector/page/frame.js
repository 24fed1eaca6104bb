// All that is around the journal: the scopes, the state of the connection, notices, gates and the empty page.

import * as api from "./api.js";
import { attrs, byId, h, refill } from "./dom.js";
import { icon } from "./icons.js";
import { code } from "./parts.js";
import { heldAt } from "./records.js";
import { count, number } from "./words.js";

const STATES = {
  connecting: ["quiet", "Connecting"],
  loading: ["live", "Loading"],
  live: ["ok", "Live"],
  silent: ["warn", "Not answering"],
  saved: ["quiet", "Saved"],
  removed: ["warn", "No such scope"],
  offline: ["bad", "Offline"],
  locked: ["warn", "Locked"],
  refused: ["bad", "Refused"],
};

export function drawFrame(feed, lostRecord) {
  const { state, scope, scopes, file, records } = feed;
  const [tone, word] = STATES[state];
  const names = [...new Set([...Object.keys(scopes), scope])].filter(Boolean);
  refill(byId("scope"), names, () => names.map((name) => h("option", name)));
  if (byId("scope").value !== scope) byId("scope").value = scope;
  byId("scope").parentElement.hidden = !names.length;
  const [kind, name] = file ? ["File", file.name] : ["Scenario", Object.hasOwn(scopes, scope) && scopes[scope]];
  refill(byId("source"), [name], () => name && [`${kind} `, h("b", name)]);
  refill(byId("connection"), [state], () => h(`span.${tone}`, word));

  const said = notices(feed, lostRecord);
  refill(byId("notices"), said.flat(), () => said.map(([mood, words]) => h(`p.${mood}`, words)));
  drawGates(feed);

  byId("locked").hidden = state !== "locked";
  byId("journal").hidden = state === "locked" || !records.length;
  byId("empty").hidden = records.length > 0 || !["live", "silent", "saved"].includes(state);
  refill(byId("refusal"), [api.hasToken()], () => api.hasToken() && "The server does not accept that token.");
  const empty = () => (file ? h("h2", "This journal is empty") : welcome(scope, names));
  refill(byId("empty"), [scope, state, ...names], empty);
}

function notices({ state, reason, scope, file, dropped, records }, lostRecord) {
  const kept = records.length ? " This is what it last held." : "";
  const skipped = file?.skipped ?? [];
  const lines = skipped.slice(0, 5).join(", ") + (skipped.length > 5 ? ", …" : "");
  return [
    state === "offline" && ["bad", `The server has gone.${kept} The page reconnects by itself.`],
    state === "silent" && ["warn", `The server does not answer. It may be busy, or stopped in a debugger.${kept}`],
    lostRecord && ["warn", lostRecord],
    state === "removed" && ["warn", `The server has no scope “${scope}” now.${kept}`],
    state === "refused" && ["bad", `The server refuses this page: ${reason}`],
    dropped > 0 && ["warn", `The journal was full, and dropped its oldest ${count(dropped, "record")}.`],
    skipped.length > 0 && ["warn", `Skipped ${count(skipped.length, "line")} with no whole record: line ${lines}.`],
  ].filter(Boolean);
}

function drawGates({ scope, gates, records }) {
  const held = Object.keys(gates).length ? records.map(heldAt) : [];
  const states = Object.entries(gates).map(([name, { released }]) => [
    name,
    released,
    held.filter((gate) => gate === name).length,
  ]);
  refill(byId("gates"), [scope, ...states.flat()], () => states.map((state) => gate(scope, ...state)));
}

function gate(scope, name, isReleased, holding) {
  const [tone, state] = isReleased
    ? ["ok", "released"]
    : holding
      ? ["live", `holds ${number(holding)} ${holding === 1 ? "reply" : "replies"}`]
      : ["quiet", "closed"];
  // The next poll shows how it went, and that includes a server that has gone.
  const onclick = () => api.release(scope, name).catch(() => {});
  const button = attrs({ id: `gate-${name}`, "aria-label": `Release ${name}`, onclick });
  return h(
    `.gate.${tone}`,
    icon(isReleased ? "check" : "pause"),
    h("span", "Gate ", h("b", name), ` ${state}`),
    !isReleased && h(holding ? "button.primary" : "button", button, "Release"),
  );
}

function welcome(scope, names) {
  const base = new URL(scope === "default" ? ".." : `../scopes/${scope}/`, location.href).href.slice(0, -1);
  const body = JSON.stringify({ model: "any", messages: [{ role: "user", content: "Hello" }] });
  const others = names.filter((name) => name !== scope);
  const link = (name) => [" ", h("a", attrs({ href: `#${new URLSearchParams({ scope: name })}` }), name)];
  return [
    h("h2", "Waiting for the first request"),
    h("p", "Each request shows here as it comes, with the rule that answered it. Send one:"),
    code(`curl ${base}/v1/chat/completions \\\n  -d '${body}'`),
    h("p", "Or point the SDKs and CLIs in your shell at this scope:"),
    code(`eval "$(sim env --url ${base})"`),
    others.length > 0 && h("p", `The server has ${count(others.length, "other scope")}:`, others.slice(-8).map(link)),
  ];
}
