// Keeps a copy of one scope up to date.

import * as api from "./api.js";
import { isOpen } from "./records.js";

const POLL_MS = 400;
const SILENCE_MS = 3000;

export class Feed {
  /** One of connecting, loading, live, silent, saved, removed, offline, locked and refused. */
  state = "connecting";
  reason = "";
  scopes = {};
  file = null;
  /** The name of the journal that the records are of. A reset or a restart gives another. */
  journal = null;
  gates = {};
  dropped = 0;
  /** In the order they began. It is a new array after each change. */
  records = [];

  #bySerial = new Map();
  #cursor = 0;
  #news = [];
  #isStale = false;
  #loading;
  #timer;
  #onChange;

  /** `onChange` is given the records that are new or changed, once there are no more to load. */
  constructor(scope, onChange) {
    this.scope = scope;
    this.#onChange = onChange;
    this.#poll();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#onChange = null;
  }

  /** The record with its bodies, which the older ones come without. */
  whole({ serial }) {
    return api.record(this.scope, this.journal, serial);
  }

  #onSilence() {
    if (this.state !== "live") return;
    this.state = "silent";
    this.#onChange?.([]);
  }

  async #poll() {
    const alarm = setTimeout(() => this.#onSilence(), SILENCE_MS);
    try {
      await this.#read();
    } catch (error) {
      const refused = { 401: "locked", 404: "removed" }[error.status] ?? "refused";
      this.state = error instanceof api.Refusal ? refused : "offline";
      this.reason = error.message;
      this.gates = {};
      // What answers next may be another server, to which the cursor means something else.
      this.#cursor = 0;
    }
    clearTimeout(alarm);
    if (!this.#onChange) return;
    const isLoading = this.state === "loading";
    if (this.state !== "saved") this.#timer = setTimeout(() => this.#poll(), isLoading ? 0 : POLL_MS);
    this.#onChange(isLoading ? [] : this.#news.splice(0));
  }

  async #read() {
    ({ scopes: this.scopes, file: this.file } = await api.scopes());
    if (!this.scope || (this.file && !Object.hasOwn(this.scopes, this.scope))) [this.scope] = Object.keys(this.scopes);
    if (!Object.hasOwn(this.scopes, this.scope)) throw new api.Refusal(404);
    const page = await api.outline(this.scope, this.#cursor);
    if (!this.file) ({ gates: this.gates } = await api.gates(this.scope));
    this.#take(page);
  }

  #take({ entries, cursor, journal, dropped, more }) {
    const isAfresh = journal !== this.#loading || this.#cursor === 0;
    // Another server may know the cursor, and mean something else by it.
    if (isAfresh && this.#cursor !== 0) [entries, cursor, more] = [[], 0, true];
    this.#loading = journal;
    if (isAfresh) [this.#bySerial, this.#news] = [new Map(), []];
    const changed = entries.filter((record) => !this.#holds(record));
    for (const record of changed) this.#bySerial.set(record.serial, record);
    this.#news.push(...changed);
    this.#cursor = cursor;
    this.dropped = dropped;
    this.#isStale ||= isAfresh || changed.length > 0;
    this.state = more ? "loading" : this.file ? "saved" : "live";
    // Sorting the records into conversations after each page would take longer than loading them.
    if (more || !this.#isStale) return;
    [this.#isStale, this.journal] = [false, journal];
    for (const serial of this.#bySerial.keys()) if (!this.file && serial <= dropped) this.#bySerial.delete(serial);
    this.records = [...this.#bySerial.values()].sort((one, other) => one.serial - other.serial);
  }

  /** An open record comes in every answer, whether it has changed or not. */
  #holds(record) {
    const held = this.#bySerial.get(record.serial);
    return held && isOpen(record) && JSON.stringify(held) === JSON.stringify(record);
  }
}
