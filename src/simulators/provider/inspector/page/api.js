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

async function ask(method, path) {
  const headers = hasToken() ? { authorization: `Bearer ${sessionStorage.getItem("token")}` } : {};
  const response = await fetch(path, { method, headers, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.ok) return response.json();
  const reason = await response.json().catch(() => null);
  throw new Refusal(response.status, reason?.error?.message);
}

const under = (scope) => `scopes/${encodeURIComponent(scope)}`;

export const scopes = () => ask("GET", "scopes");
export const journal = (scope, cursor) => ask("GET", `${under(scope)}/journal?after=${cursor}`);
export const gates = (scope) => ask("GET", `${under(scope)}/gates`);
export const release = (scope, gate) => ask("POST", `${under(scope)}/gates/${encodeURIComponent(gate)}`);
