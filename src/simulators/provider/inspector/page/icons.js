// Each icon is one stroked path on a grid of 16.

const SVG = "http://www.w3.org/2000/svg";

const PATHS = {
  check: "M3.5 8.5l3 3 6-7",
  cross: "M4.5 4.5l7 7m0-7l-7 7",
  bolt: "M9 2L3.5 9H8l-1 5 5.5-7H8z",
  question: "M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.5 8.4 8 8.8 8 9.7M8 12.5v.1",
  pause: "M6 4v8m4-8v8",
  dots: "M3.5 8h.1M8 8h.1m4.4 0h.1",
  leave: "M7 3.5H3.5v9H7M7 8h6.5M11 5.5L13.5 8 11 10.5",
  prompt: "M3 4.5L6.5 8 3 11.5M8.5 11.5H13",
  hook: "M10.5 2.5V10a3.25 3.25 0 0 1-6.5 0V7.5L6 9.5",
  shield: "M8 2l5 2v4c0 3-2.2 5-5 6-2.8-1-5-3-5-6V4z",
  tool: "M8 2l5.2 3v6L8 14l-5.2-3V5zM8 8h.1",
  stop: "M4.5 4.5h7v7h-7z",
  alert: "M8 4v4.8M8 11.8v.1",
  flag: "M4 14V2.5h8.5l-2 3 2 3H4",
  route: "M3 5.5h10L10.5 3M13 10.5H3L5.5 13",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  path.setAttribute("d", PATHS[name]);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}
