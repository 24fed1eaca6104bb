// A list box that draws only the rows in view, so that its length costs nothing.

import { h } from "./dom.js";

const BEYOND_VIEW_PX = 200;
const CONTEXT_PX = 56;

export class List {
  /** The records of the rows that can be selected. */
  records = [];

  #element;
  #canvas = h(".canvas");
  #rows = [];
  #drawn = new Map();
  #selected;
  #onPick;

  constructor(element, onPick) {
    this.#element = element;
    this.#onPick = onPick;
    element.append(this.#canvas);
    element.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(element);
  }

  /** A row has a `height` and a `draw` function; and a `record`, unless it is a heading. */
  show(rows) {
    const anchor = this.#rows.find(({ record, bottom }) => record && bottom > this.#element.scrollTop);
    const offset = this.#element.scrollTop - anchor?.top;
    let [top, position] = [0, 0];
    this.#rows = rows.map((row) => {
      top += row.height;
      return { ...row, top: top - row.height, bottom: top, position: row.record && ++position };
    });
    this.records = rows.flatMap(({ record }) => record ?? []);
    this.#canvas.style.height = `${top}px`;
    // What is being read stays where it is while rows come and go above it.
    const moved = anchor && this.#rowOf(anchor.record.serial);
    if (moved && moved.top !== anchor.top) this.#element.scrollTop = moved.top + offset;
    this.#draw();
  }

  select(serial) {
    this.#selected = serial;
    this.#draw();
  }

  /** Scrolls to the selected row. */
  reveal() {
    const row = this.#rowOf(this.#selected);
    if (!row) return;
    const { scrollTop, clientHeight } = this.#element;
    const margin = Math.min(CONTEXT_PX, (clientHeight - row.height) / 2);
    this.#element.scrollTop = Math.max(Math.min(scrollTop, row.top - margin), row.bottom + margin - clientHeight);
    this.#draw();
  }

  #rowOf(serial) {
    return this.#rows.find(({ record }) => record && record.serial === serial);
  }

  #draw() {
    const { scrollTop, clientHeight } = this.#element;
    const [from, to] = [scrollTop - BEYOND_VIEW_PX, scrollTop + clientHeight + BEYOND_VIEW_PX];
    const inView = this.#rows.filter(({ top, bottom }) => bottom > from && top < to);
    this.#drawn = new Map(inView.map((row) => [row, this.#drawn.get(row) ?? this.#build(row)]));
    this.#canvas.replaceChildren(...this.#drawn.values());
    this.#element.removeAttribute("aria-activedescendant");
    for (const [{ record }, element] of this.#drawn) {
      if (!record) continue;
      element.ariaSelected = record.serial === this.#selected;
      if (record.serial === this.#selected) this.#element.setAttribute("aria-activedescendant", element.id);
    }
  }

  #build({ draw, record, top, height, position }) {
    const element = draw();
    Object.assign(element.style, { top: `${top}px`, height: `${height}px` });
    if (!record) return Object.assign(element, { role: "presentation" });
    // Not on click: in a busy journal the row may be drawn anew before the button comes up.
    element.addEventListener("mousedown", (event) => {
      event.preventDefault();
      this.#element.focus();
      this.#onPick(record.serial);
    });
    const aria = { role: "option", ariaPosInSet: position, ariaSetSize: this.records.length };
    return Object.assign(element, { id: `record-${record.serial}`, ...aria });
  }
}
