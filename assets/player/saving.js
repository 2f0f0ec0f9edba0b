// Saving pictures.

import { blankCanvas } from "schedscope/canvas.js";
import { element } from "schedscope/dom.js";
import { paintMarks, visibleIntervals } from "schedscope/gantt.js";
import { css } from "schedscope/palette.js";

const MOST_SHAPES = 1500;
const KEPT = 60_000; // milliseconds that the browser has to start saving a file
const KEY_ROOM = 48; // pixels, for two lines

/** Text that Plotly will not take for markup. @param {string} text */
const plain = (text) => text.replace(/[<&$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @param {string} address @param {string} name */
export function download(address, name) {
  element("a", { href: address, download: name }).click();
}

/** Save the file that the server answered with. @param {Response} response */
export async function saveAnswer(response) {
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const file = URL.createObjectURL(await response.blob());
  download(file, disposition.match(/filename="?([^";]+)/)?.[1] ?? "");
  setTimeout(() => URL.revokeObjectURL(file), KEPT);
}

/** @param {any} figure a plot on the page, or its data and layout @param {string} name @param {string} format */
async function saveFigure(figure, name, format, size = figure.getBoundingClientRect()) {
  const options = {
    format,
    width: size.width,
    height: size.height,
    scale: format === "png" ? 2 : 1,
  };
  download(await Plotly.toImage(figure, options), `${name}.${format}`);
}

/** The intervals go in as shapes if they are few, else as a picture. @param {import("schedscope/timeline.js").Timeline} timeline @param {string} format */
export function saveTimeline(
  { lane, view, plot, margin, curves, schedule, overlay, seconds },
  format,
) {
  if (!view) return;
  const layout = structuredClone({ ...plot.layout, ...curves.axes });
  layout.annotations = [...(layout.annotations ?? []), ...margin.annotations];
  const shown = visibleIntervals(lane, view);
  const place = {
    xref: "paper",
    yref: "paper",
    x: 0,
    y: 1,
    sizex: 1,
    sizey: 1 - layout.yaxis.domain[0],
  };
  const image = (/** @type {HTMLCanvasElement} */ canvas) => ({
    source: canvas.toDataURL(),
    sizing: "stretch",
    ...place,
  });
  layout.images = lane.scene?.overlay ? [image(overlay)] : [];
  if (shown.length > MOST_SHAPES) {
    layout.images.unshift(image(schedule));
  } else {
    if (lane.replay.marks.length) {
      // Plotly's shapes have no patterns.
      const marks = element("canvas");
      paintMarks(blankCanvas(marks, view.width, view.height), lane, view, shown);
      layout.images.unshift(image(marks));
    }
    const shapes = shown
      .filter((index) => lane.replay.intervals.job[index] >= 0)
      .map((index) => {
        const { job, lo, hi, start, end } = lane.replay.block(index);
        const roomy =
          view.y(hi) - view.y(lo) >= 11 &&
          view.x(end) - view.x(start) >= 7 * lane.replay.idOf(job).length + 4;
        const text = roomy ? plain(lane.replay.idOf(job)) : "";
        const corners = { x0: start / seconds, x1: end / seconds, y0: lo - 0.5, y1: hi - 0.5 };
        const fillcolor = css(lane.colours[lane.replay.slot[job]]);
        return {
          type: "rect",
          layer: "between",
          ...corners,
          fillcolor,
          line: { width: 0.5, color: "#fff" },
          label: { text, font: { size: 10 } },
        };
      });
    layout.shapes = [...shapes, ...(layout.shapes ?? [])];
  }
  const key = lane.player.colouring.keys.map(([name, colour]) => ({
    name: plain(name),
    x: [null],
    y: [null],
    mode: "markers",
    marker: { color: css(colour), symbol: "square", size: 11 },
  }));
  const size = plot.getBoundingClientRect();
  if (key.length) {
    layout.showlegend = true;
    layout.legend = { orientation: "h", x: 0, y: 1, yanchor: "bottom" };
    layout.margin.t += KEY_ROOM;
    size.height += KEY_ROOM;
  }
  const traces = curves.traces.map((trace) => ({ ...trace, showlegend: false }));
  saveFigure({ data: [...traces, ...key], layout }, "timeline", format, size);
}

/** @param {import("schedscope/lane.js").Lane} lane */
export function savePicture({ picture, player, replay }) {
  const canvas = picture.querySelector("canvas");
  if (!canvas) return;
  const [{ keys }, line] = [player.colouring, Math.round(canvas.width / 45)];
  const height = canvas.height + Math.ceil(keys.length / 3) * line;
  const copy = element("canvas", { width: String(canvas.width), height: String(height) });
  const context = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d"));
  context.fillStyle = css(player.theme.surface);
  context.fillRect(0, 0, copy.width, copy.height);
  context.drawImage(canvas, 0, 0);
  Object.assign(context, { font: `${0.7 * line}px ${player.theme.font}`, textBaseline: "top" });
  keys.forEach(([name, colour], index) => {
    const [x, y] = [((index % 3) * copy.width) / 3, canvas.height + Math.floor(index / 3) * line];
    context.fillStyle = css(colour);
    context.fillRect(x + line, y, 0.7 * line, 0.7 * line);
    context.fillStyle = css(player.theme.ink);
    context.fillText(name, x + 2 * line, y, copy.width / 3 - 2 * line);
  });
  download(copy.toDataURL(), `${replay.scene}.png`);
}

/** Serve every `data-save` button that stands beside a figure. */
export function listenForSaves() {
  addEventListener("click", ({ target }) => {
    const asked = target instanceof HTMLElement ? target.dataset : {};
    const plot =
      asked.save &&
      /** @type {Element} */ (target).closest("figure")?.querySelector(".js-plotly-plot");
    if (plot) saveFigure(plot, asked.name ?? "figure", String(asked.save));
  });
}
