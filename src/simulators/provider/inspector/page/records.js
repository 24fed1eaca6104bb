// What the journal's fields imply. A record that changes comes as a new object, so these may be remembered.

export function remembered(derive) {
  const known = new WeakMap();
  return (record) => {
    if (!known.has(record)) known.set(record, derive(record));
    return known.get(record);
  };
}

export const isHttp = (record) => record.type === "request" || record.type === "service";

export const isOpen = (record) => record.outcome === "open";

export const hasFailed = (record) =>
  Boolean(record.fault || record.status >= 400 || ["cut", "cancelled"].includes(record.outcome));

export const isUnfinished = (record) => hasFailed(record) || isOpen(record);

export const events = ({ timeline }) => (Array.isArray(timeline?.events) ? timeline.events.filter(Boolean) : []);

/** In milliseconds, as far as it has come. */
export const elapsed = (record) => events(record).at(-1)?.at ?? 0;

/** The milliseconds from the end of one request to the start of another; NaN when they were not timed. */
export const gap = (earlier, later) => later.timeline?.began - earlier.timeline?.began - elapsed(earlier);

/** The gate at which it is waiting now. */
export function heldAt(record) {
  const last = events(record).at(-1);
  return isOpen(record) && last?.event === "gate" ? last.name : null;
}

/** Every string and number in a JSON value. */
export const leaves = (value) =>
  value && typeof value === "object" ? Object.values(value).flatMap(leaves) : (value ?? []);
