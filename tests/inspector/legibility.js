// Finds text below WCAG's contrast of 4.5, and panes that would scroll sideways.
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

  function luminance(layers) {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];

  function contrast(element) {
    const pair = [luminance(behind(element)), luminance([getComputedStyle(element).color])];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  }

  const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const isFaint = (element) => hasText(element) && contrast(element) < 4.5;
  return {
    isDark: luminance(behind(document.body)) < 0.5,
    faint: all("body *").filter(isFaint).map(({ outerHTML }) => outerHTML),
    tooWide: all("html, #list, #panel").filter((pane) => pane.scrollWidth > pane.clientWidth).map(({ id }) => id),
  };
}
