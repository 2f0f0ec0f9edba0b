// The browser's half of dashboard/components/task.py: show a task's progress, and ask again.

import { setProps } from "schedscope/dash/page.js";
import { float, furnish, land, report } from "schedscope/dash/progress.js";
import { button, element } from "schedscope/dom.js";
import { number } from "schedscope/format.js";

/**
 * @typedef {object} Status
 * @property {number} serial
 * @property {"busy" | "done" | "cancelled" | "failed"} state
 * @property {string} [text]
 * @property {number} [fraction]
 * @property {number[]} [curve] a search's best score so far
 * @property {string | null} [option] the control to blame
 */

/** @type {Record<string, string>} */
const ENDING = { stop: "Stopping", cancel: "Cancelling" };

/** @type {Map<string, {serial: number, action: string}>} what the user asked of each task */
const asked = new Map();
/** @type {Map<string, Element>} where each task last showed an error */
const blamed = new Map();

/** @param {Status} status @param {{serial: number, poll: number}} request @param {string} id */
export function follow(status, request, id) {
  const host = document.getElementById(id);
  if (!host || status.serial !== request.serial) return;
  const name = id.replace(/-progress$/, "");
  host.dataset.state = status.state;
  blamed.get(name)?.replaceChildren();
  if (status.state !== "busy") return conclude(host, name, status, request);

  if (host.dataset.serial !== String(status.serial)) {
    host.dataset.serial = String(status.serial);
    const ask = (/** @type {string} */ action) => () => {
      asked.set(name, { serial: status.serial, action });
      report(host, ENDING[action]);
    };
    const stop = { class: "stop", hidden: "" };
    furnish(
      host,
      ask("cancel"),
      element("div", { class: "curve" }),
      button("Stop here", "Keep the best found so far", ask("stop"), stop),
    );
  }
  const [, , curve, stop] = /** @type {any[]} */ ([...host.children]);
  if (status.curve?.length) {
    stop.hidden = false;
    drawCurve(curve, status.curve);
  }
  const wish = asked.get(name);
  const action = wish?.serial === status.serial ? wish.action : null;
  report(host, action ? ENDING[action] : (status.text ?? ""), status.fraction);
  if (window.dash_clientside.schedscope.isLatest(name, request.serial)) {
    setProps(`${name}-request`, { data: { ...request, poll: request.poll + 1, action } });
  }
}

/** @param {HTMLElement} host @param {string} name @param {Status} status @param {object} request */
function conclude(host, name, { state, text = "", option }, request) {
  delete host.dataset.serial;
  host.replaceChildren();
  land(host);
  host.dispatchEvent(new CustomEvent("concluded"));
  if (state === "done") return;
  const beside = document.getElementById(`error-${option}`);
  beside?.closest("details")?.setAttribute("open", "");
  if (beside?.parentElement?.offsetParent) {
    beside.textContent = text;
    beside.scrollIntoView({ block: "nearest" });
    blamed.set(name, beside);
    return;
  }
  host.append(element("span", {}, text));
  if (state === "cancelled") {
    const again = () =>
      setProps(`${name}-request`, { data: window.dash_clientside.schedscope.renew(name, request) });
    host.append(button("Run again", "Start it again", again, { class: "again" }));
  }
  // It stays in its place, where it covers nothing, unless that is out of view.
  const { left, top, width, height } = host.getBoundingClientRect();
  if (host.contains(document.elementFromPoint(left + width / 2, top + height / 2))) return;
  const close = button("Close", "Put this back in its place", () => {
    close.remove();
    land(host);
  });
  host.append(close);
  float(host);
}

/** @param {HTMLElement} host @param {number[]} scores */
function drawCurve(host, scores) {
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const points = scores.map(
    (score, index) =>
      `${(160 * index) / scores.length},${38 - (36 * (score - low)) / (high - low || 1)}`,
  );
  host.innerHTML = `<svg viewBox="0 0 160 40" aria-hidden="true"><polyline points="${points.join(" ")}"/></svg>`;
  host.append(`best ${number(scores[scores.length - 1])}`);
}
