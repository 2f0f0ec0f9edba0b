// A search's makespans against its steps. Dragging across it scrubs the replay.

import { BOUND } from "schedscope/bound.js";
import { blankCanvas, setType, stroke } from "schedscope/canvas.js";
import { element } from "schedscope/dom.js";
import { duration } from "schedscope/format.js";
import { smallLegend } from "schedscope/legend.js";
import { css } from "schedscope/palette.js";

const HEIGHT = 210;
const [SIDE, TOP, BOTTOM] = [5, 16, 8];

export class Convergence {
  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.canvas = element("canvas", {
      class: "convergence",
      role: "img",
      style: `height: ${HEIGHT}px`,
    });
    this.canvas.addEventListener("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.#scrub(event);
    });
    this.canvas.addEventListener("pointermove", (event) => event.buttons && this.#scrub(event));
  }

  get #genetic() {
    return this.lane.replay.extra.algorithm === "genetic";
  }

  /** @param {PointerEvent} event */
  #scrub({ offsetX }) {
    const share = (offsetX - SIDE) / (this.canvas.clientWidth - 2 * SIDE);
    this.lane.player.seek(share * (this.lane.replay.steps - 1));
  }

  /** @param {HTMLElement} host */
  show(host) {
    const genetic = this.#genetic;
    this.lane.commentary.title.textContent = genetic
      ? "Makespan by generation"
      : "Makespan at each improvement";
    const keys = { leader: "Leader", ...(genetic && { average: "Average" }), bound: "Lower bound" };
    // The canvas stays in place, or a drag across it would break off.
    if (this.canvas.parentNode === host) host.lastChild?.replaceWith(smallLegend(keys));
    else host.replaceChildren(this.canvas, smallLegend(keys));
    this.draw();
  }

  draw() {
    const width = this.canvas.clientWidth;
    if (!width) return;
    const { replay, step, player } = this.lane;
    const { theme } = player;
    const best = replay.events.b;
    const average = this.#genetic ? replay.events.c : best;
    const low = replay.extra.bound;
    let high = low;
    best.forEach((value, at) => (high = Math.max(high, value, average[at])));
    const x = (/** @type {number} */ at) =>
      SIDE + ((width - 2 * SIDE) * at) / Math.max(1, replay.steps - 1);
    const y = (/** @type {number} */ value) =>
      HEIGHT - BOTTOM - ((HEIGHT - TOP - BOTTOM) * (value - low)) / (high - low || 1);

    const context = blankCanvas(this.canvas, width, HEIGHT);
    /** @param {ArrayLike<number>} values @param {number} colour @param {number} lineWidth */
    const curve = (values, colour, lineWidth) => {
      Object.assign(context, { strokeStyle: css(colour), lineWidth, lineJoin: "round" });
      // The whole curve is faint, and the part up to the cursor is drawn over it.
      for (const [last, alpha] of [
        [values.length - 1, 0.25],
        [step, 1],
      ]) {
        context.globalAlpha = alpha;
        context.beginPath();
        for (let at = 0; at <= last; at++) context.lineTo(x(at), y(values[at]));
        context.stroke();
      }
    };
    if (this.#genetic) curve(average, theme.muted, 1);
    curve(best, theme.accent, 2.5);
    stroke(context, BOUND, 1.5, { path: new Path2D(`M0 ${y(low)}h${width}`), dash: [7, 4] });
    context.fillStyle = css(theme.accent);
    context.fillRect(x(step) - 0.5, TOP, 1, HEIGHT - TOP - BOTTOM);
    context.beginPath();
    context.arc(x(step), y(best[step]), 4.5, 0, 2 * Math.PI);
    context.fill();

    setType(context, theme, { size: 11, align: "left" });
    context.textBaseline = "alphabetic";
    context.fillText(duration(high), 0, 10);
    context.fillText(duration(low), 0, y(low) - 5);
    setType(context, theme, { colour: theme.accent, weight: 650, align: "right" });
    context.textBaseline = "alphabetic";
    context.fillText(duration(best[step]), width, 10);
    this.canvas.setAttribute(
      "aria-label",
      `The leading plan takes ${duration(best[step])} at this step.`,
    );
  }
}
