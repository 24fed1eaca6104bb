// Builds elements. A string always becomes a text node, so nothing from a journal is ever read as markup.

export const byId = (id) => document.getElementById(id);

/** `h("p.note.bad", attrs({ title }), ...children)`. The attributes are optional, and falsy children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const attributes = rest[0] instanceof Attributes ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value);
  }
  element.append(...rest.flat(Infinity).filter(Boolean));
  return element;
}

// A class of their own, because an object from a journal must never pass for attributes.
class Attributes {}

export const attrs = (values) => Object.assign(new Attributes(), values);

/** Replaces the children, and keeps the focus on the element with the same id. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.id;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

const drawnFrom = new WeakMap();

/** As `fill`, but only when `inputs` have changed: drawing anew would close a menu or undo a text selection. */
export function refill(parent, inputs, draw) {
  const before = drawnFrom.get(parent);
  if (before?.length === inputs.length && inputs.every((input, place) => input === before[place])) return;
  drawnFrom.set(parent, inputs);
  fill(parent, draw());
}
