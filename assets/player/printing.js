// A page is printed with no frame in between, so no observer hears that the charts have other
// sizes on paper. They are drawn again here, at once.

/** @param {boolean} printing */
function layOut(printing) {
  document.documentElement.toggleAttribute("data-printing", printing);
  for (const graph of document.querySelectorAll(".figure .js-plotly-plot")) {
    // A figure with a width of its own would no longer follow the window.
    const width = printing ? { width: graph.clientWidth } : { width: null, autosize: true };
    Plotly.relayout(graph, { ...width, height: graph.clientHeight });
  }
  for (const lane of window.schedscope?.player.lanes ?? []) {
    lane.resize();
    lane.timeline.resize();
  }
}

export function listenForPrinting() {
  addEventListener("beforeprint", () => layOut(true));
  addEventListener("afterprint", () => layOut(false));
}
