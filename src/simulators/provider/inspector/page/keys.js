// The keyboard.

import { byId } from "./dom.js";

const PAGE = 10;

export function listenToKeys({ move, nextProblem, turnTab }) {
  const anywhere = {
    j: () => move(1),
    k: () => move(-1),
    n: () => nextProblem(1),
    p: () => nextProblem(-1),
    "/": () => byId("filter").focus(),
  };
  const tabs = { ArrowRight: () => turnTab(1), ArrowLeft: () => turnTab(-1) };
  const list = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    PageDown: () => move(PAGE),
    PageUp: () => move(-PAGE),
    End: () => move(Infinity),
    Home: () => move(-Infinity),
    ...tabs,
  };
  const toList = () => byId("list").focus();

  function keysAt(target) {
    if (target.matches("#filter")) return { Enter: toList, ArrowDown: toList };
    if (target.matches("input")) return {};
    return { ...anywhere, ...(target.matches("#list, body") ? list : target.role === "tab" ? tabs : {}) };
  }

  document.addEventListener("keydown", (event) => {
    const action = keysAt(event.target)[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
