// The control routes. Their URLs are relative, because the application may be mounted under a prefix.

const PATIENCE_MS = 60_000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message ?? `status ${status}`);
    this.status = status;
  }
}

// Kept for this tab, so that a reload works once the token has been taken out of the address bar.
// Without what a paste brings along, some of which no header can hold.
export const useToken = (token) => sessionStorage.setItem("token", token.replace(/[^ -~]/g, "").trim());

export const hasToken = () => Boolean(sessionStorage.getItem("token"));

/** An integer that a double cannot hold stays as it was written. */
function parse(json) {
  const exact = (name, value, { source }) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? JSON.rawJSON(source) : value;
  // A reviver makes parsing several times slower.
  return JSON.parse(json, /\d{16}/.test(json) ? exact : undefined);
}

async function ask(method, path) {
  const headers = hasToken() ? { authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
  const response = await fetch(path, { method, headers, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.ok) return parse(await response.text());
  const reason = await response.json().catch(() => null);
  throw new Refusal(response.status, reason?.error?.message);
}

const under = (scope) => `scopes/${encodeURIComponent(scope)}`;

export const scopes = () => ask("GET", "scopes");
export const outline = (scope, cursor) => ask("GET", `${under(scope)}/outline?after=${cursor}`);
export const record = (scope, journal, serial) => ask("GET", `${under(scope)}/outline/${serial}?journal=${journal}`);
export const gates = (scope) => ask("GET", `${under(scope)}/gates`);
export const release = (scope, gate) => ask("POST", `${under(scope)}/gates/${encodeURIComponent(gate)}`);
