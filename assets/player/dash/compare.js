// The Compare page: two runs in the player.

import { Here } from "schedscope/dash/here.js";
import { setProps } from "schedscope/dash/page.js";
import { keepPins, pinned } from "schedscope/dash/pins.js";
import { byId } from "schedscope/dom.js";

/** @typedef {{query: string, lanes: {lab: string, query: string, label: string}[], difference: number[] | null}} Compared */

/** @type {Here | undefined} */
let here;
/** @type {number[] | null} of the runs on screen */
let difference = null;
/** @type {Promise<void>} */
let loading;

/** @param {Compared} compared @param {import("schedscope/dash/here.js").Linked} linked */
export function showComparison(compared, linked) {
  if (!here) {
    const { player } = (here = new Here(linked));
    // A run that was removed from the pinned baseline's table is no longer pinned.
    const [{ lab, query }] = compared.lanes;
    if (pinned(lab)[0]?.query === query)
      keepPins(lab, new URLSearchParams(compared.query).getAll("run"));
    byId("first-difference").addEventListener("click", async () => {
      // Runs that are on their way would put the cursor back.
      for (let awaited; awaited !== loading;) await (awaited = loading);
      if (difference) player.goToSteps(difference);
    });
  }
  loading = here.show(compared.query, compared.lanes).then((onScreen) => {
    if (!onScreen) return;
    difference = compared.difference;
    setProps("first-difference", { disabled: !difference });
  });
}
