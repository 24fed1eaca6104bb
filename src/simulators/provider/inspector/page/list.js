// A list box that draws only the rows in view, so that its length costs nothing.

import { h } from "./dom.js";

const BEYOND_VIEW_PX = 200;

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
    let [top, position] = [0, 0];
    this.#rows = rows.map((row) => {
      top += row.height;
      return { ...row, top: top - row.height, bottom: top, position: row.record && ++position };
    });
    this.records = rows.flatMap(({ record }) => record ?? []);
    this.#canvas.style.height = `${top}px`;
    this.#draw();
  }

  select(serial) {
    this.#selected = serial;
    this.#draw();
  }

  /** Scrolls to the selected row, and to the one above, which may be its heading. */
  reveal() {
    const place = this.#rows.findIndex(({ record }) => record && record.serial === this.#selected);
    if (place < 0) return;
    const { scrollTop, clientHeight } = this.#element;
    const highest = Math.min(scrollTop, this.#rows[place - 1].top);
    this.#element.scrollTop = Math.max(highest, this.#rows[place].bottom - clientHeight);
    this.#draw();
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
