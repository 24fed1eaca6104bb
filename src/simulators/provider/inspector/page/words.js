// Values as people read them.

export const number = (value) => value.toLocaleString("en");

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const text = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** The start of a value, on one line. */
export const excerpt = (value) => text(value).slice(0, 300).replace(/\s+/g, " ").trim();

/** Joins the parts that are there. */
export const dotted = (...parts) => parts.filter(Boolean).map(excerpt).join(" · ");

export function duration(milliseconds) {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  return milliseconds < 90_000 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds / 60_000)} min`;
}

export function invocation({ name, args, raw_args }) {
  const named = Object.entries(args ?? {}).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `${name}(${raw_args ?? named.join(", ")})`;
}

export function commandLine({ cli, argv }) {
  const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return [cli, argv ?? []].flat().map(text).map(quoted).join(" ");
}
