// What a reader would find wrong with the page as it is laid out now.
() => {
  const WORDS = /[\p{L}\d]{2,}/gu;
  const FIGURES = /\d+ (s|min|h|d|[kMGTP]B)\b|[\p{L}\d]{2,}/gu;
  const faults = [];
  const root = document.documentElement;
  const name = (part) => {
    const owner = part.closest("[id]")?.id ?? "";
    return `${owner} ${part.localName}.${part.getAttribute("class") ?? ""}`;
  };
  if (root.scrollWidth > root.clientWidth) faults.push(`scrolls sideways to ${root.scrollWidth}`);

  const seen = (part) =>
    part.checkVisibility({ visibilityProperty: true }) &&
    !part.closest(".unseen, .skip, .wordy, option, textarea, .ag-root-wrapper, .js-plotly-plot") &&
    !part.closest(".trust-line summary"); // it unfolds

  /** What hides some of a box for good. What can be scrolled to is not hidden. */
  function cutter(part, box) {
    let [across, down] = [true, true];
    for (let outer = part; outer !== document.body; outer = outer.parentElement) {
      const { overflowX, overflowY, contain, display, position } = getComputedStyle(outer);
      if (display === "inline" || display === "contents") continue;
      const edge = outer.getBoundingClientRect();
      const clips = (overflow) => overflow !== "visible" || /strict|paint|content/.test(contain);
      // The figures of a run must all be in view.
      across &&= overflowX !== "auto" || outer.matches(".headline");
      down &&= overflowY !== "auto";
      if (across && clips(overflowX) && (box.left < edge.left - 1 || box.right > edge.right + 1))
        return outer;
      if (down && clips(overflowY) && (box.top < edge.top - 3 || box.bottom > edge.bottom + 3))
        return outer;
      if (position === "fixed") break;
    }
    return across && (box.left < -1 || box.right > root.clientWidth + 1) ? root : null;
  }

  const range = document.createRange();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { currentNode: text } = texts;
    const part = text.parentElement;
    if (!text.data.trim() || !seen(part)) continue;
    range.selectNode(text);
    const by = cutter(part, range.getBoundingClientRect());
    if (by) faults.push(`"${text.data.slice(0, 40)}" is cut by ${name(by)}`);
    if (range.getClientRects().length < 2 || part.closest("pre")) continue;
    // Outside a sentence, a number and its unit count as one word.
    const words = part.closest("td, .job dd, .facts, .tile, .agenda") ? FIGURES : WORDS;
    for (const { 0: word, index } of text.data.matchAll(words)) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1)
        faults.push(`"${word}" is broken in ${name(part)}`);
    }
  }

  for (const control of document.querySelectorAll("button, select, input, a")) {
    const by = seen(control) && cutter(control.parentElement, control.getBoundingClientRect());
    if (by) faults.push(`${name(control)} is cut by ${name(by)}`);
  }

  const pen = document.createElement("canvas").getContext("2d");
  for (const box of document.querySelectorAll("select, input:placeholder-shown")) {
    if (!seen(box)) continue;
    const { font, paddingLeft, paddingRight } = getComputedStyle(box);
    const [words, arrow] = box.options ? [box.selectedOptions[0]?.text, 16] : [box.placeholder, 0];
    pen.font = font;
    const free = box.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) - arrow;
    if (pen.measureText(words ?? "").width > free + 1)
      faults.push(`"${words}" is cut by ${name(box)}`);
  }

  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  for (const figure of document.querySelectorAll(".figure:has(.main-svg)")) {
    const edge = figure.querySelector(".main-svg").getBoundingClientRect();
    const caption = figure.querySelector("figcaption");
    if (caption) range.selectNodeContents(caption);
    for (const label of figure.querySelectorAll(".infolayer text")) {
      const box = label.getBoundingClientRect();
      if (!box.width || getComputedStyle(label).visibility === "hidden") continue;
      if (box.left < edge.left - 2 || box.right > edge.right + 2)
        faults.push(`"${label.textContent}" is cut by its plot`);
      if (caption && overlap(box, range.getBoundingClientRect()))
        faults.push(`"${label.textContent}" is under its figure's caption`);
    }
  }
  return faults;
};
