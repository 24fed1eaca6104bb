// The selected record: its verdict, and a tab for each view of it.

import { attrs, byId, h, refill } from "./dom.js";
import { icon } from "./icons.js";
import { overview } from "./overview.js";
import { note } from "./parts.js";
import * as raw from "./raw.js";
import { isHttp } from "./records.js";
import { verdictOf } from "./verdicts.js";
import { excerpt } from "./words.js";

const VIEWS = { Overview: overview, Request: raw.request, Response: raw.response, Record: raw.whole };

export class Detail {
  #wanted = "Overview";
  #record;
  #attempts = [];
  #onPick;
  #fetchWhole;
  /** For a brief record: the whole one, or why it cannot be had. */
  #fetched = new WeakMap();

  constructor(onPick, fetchWhole) {
    this.#onPick = onPick;
    this.#fetchWhole = fetchWhole;
  }

  show(record, attempts = [record]) {
    if (record?.serial !== this.#record?.serial) byId("panel").scrollTop = 0;
    [this.#record, this.#attempts] = [record, attempts];
    byId("detail").hidden = !record;
    if (record?.derived?.brief && !this.#fetched.get(record)?.whole) this.#complete(record);
    if (record) this.#draw();
  }

  async #complete(record) {
    if (this.#fetched.get(record)?.isPending) return;
    this.#fetched.set(record, { isPending: true });
    this.#fetched.set(record, await this.#fetchWhole(record).then((whole) => ({ whole }), () => ({ isGone: true })));
    if (record === this.#record) this.#draw();
  }

  /** Goes so many tabs to the right. */
  turn(steps) {
    if (!this.#record) return;
    const hadFocus = byId("tabs").contains(document.activeElement);
    this.#open(this.#tabs.at((this.#tabs.indexOf(this.#current) + steps) % this.#tabs.length));
    if (hadFocus) byId(`tab-${this.#current}`).focus();
  }

  get #tabs() {
    return isHttp(this.#record) ? Object.keys(VIEWS) : ["Overview", "Record"];
  }

  get #current() {
    return this.#tabs.includes(this.#wanted) ? this.#wanted : "Overview";
  }

  #open(name) {
    this.#wanted = name;
    byId("panel").scrollTop = 0;
    this.#draw();
  }

  #draw() {
    const [record, current] = [this.#record, this.#current];
    refill(byId("verdict"), [record], () => verdict(record));
    refill(byId("tabs"), [current, this.#tabs.length], () => this.#tabs.map((name) => this.#tab(name)));
    refill(byId("panel"), [current, record, this.#fetched.get(record), ...this.#attempts], () => this.#view());
    byId("panel").setAttribute("aria-labelledby", `tab-${current}`);
  }

  #tab(name) {
    const isCurrent = name === this.#current;
    const state = { "aria-selected": isCurrent, tabindex: isCurrent ? 0 : -1 };
    return h("button", attrs({ id: `tab-${name}`, role: "tab", ...state, onclick: () => this.#open(name) }), name);
  }

  #view() {
    const { whole, isPending, isGone } = this.#fetched.get(this.#record) ?? {};
    const record = whole ?? this.#record;
    if (isPending) return note("Loading…");
    const lack = isGone && note("The server no longer has this record, and the page had not fetched its bodies.");
    if (lack && ["Request", "Response"].includes(this.#current)) return lack;
    try {
      return [lack, VIEWS[this.#current](record, this.#attempts, this.#onPick)];
    } catch {
      return [note("This is the record as it stands in the journal."), raw.whole(record)];
    }
  }
}

function verdict(record) {
  const { tone, icon: name, headline, story } = verdictOf(record);
  return h(
    `.verdict.${tone}`,
    h("span.glyph", icon(name)),
    h("h2", excerpt(headline)),
    h("span.serial", `#${record.serial}`),
    story && h("p", attrs({ dir: "auto" }), String(story)),
  );
}
