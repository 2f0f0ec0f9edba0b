// The Compare page: two runs in the player.

import { Here } from "schedscope/dash/here.js";
import { keepPins, pinned } from "schedscope/dash/pins.js";
import { byId } from "schedscope/dom.js";

/** @typedef {{query: string, lanes: {lab: string, query: string, label: string}[], difference: number[] | null}} Compared */

/** @type {Here | undefined} */
let here;
/** @type {Compared} */
let shown;

/** @param {Compared} compared @param {import("schedscope/dash/here.js").Linked} linked */
export function showComparison(compared, linked) {
  shown = compared;
  if (!here) {
    const { player } = (here = new Here(linked));
    // A run that was removed from the pinned baseline's table is no longer pinned.
    const [{ lab, query }] = compared.lanes;
    if (pinned(lab)[0]?.query === query)
      keepPins(lab, new URLSearchParams(compared.query).getAll("run"));
    byId("first-difference").addEventListener("click", () => {
      if (shown.difference) player.goToSteps(shown.difference);
    });
  }
  here.show(compared.query, compared.lanes);
}
