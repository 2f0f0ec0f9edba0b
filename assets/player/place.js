// Where a player stands and what it shows. Links, bookmarks and reports all hold this, and
// dashboard/place.py lists its fields.

import { clock, count } from "schedscope/format.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/player.js").Player} Player */

/**
 * Any other field is a setting of the lanes: one value for all, or a list with one for each.
 * @typedef {{step?: number | number[], time?: number, job?: string, zoom?: [number, number], colour?: string, tab?: string} & Record<string, any>} Place
 */
/**
 * Something that the user can choose about one lane's pictures.
 * @typedef {object} Setting
 * @property {any} value
 * @property {any} usual a place leaves this value out
 * @property {(value: any) => void} set
 * @property {any[]} [choices] if not every value will do
 */

/** @param {HTMLInputElement | HTMLSelectElement} control @returns {Setting} */
function settingOf(control) {
  const set = (/** @type {string} */ property) => (/** @type {any} */ value) =>
    Object.assign(control, { [property]: value }).dispatchEvent(new Event("change"));
  if (control instanceof HTMLInputElement)
    return { value: control.checked, usual: control.defaultChecked, set: set("checked") };
  const options = [...control.options];
  const usual = options.find((option) => option.defaultSelected) ?? options[0];
  const choices = options.map(({ value }) => value);
  return { value: control.value, usual: usual.value, set: set("value"), choices };
}

/**
 * Each is read only when its turn comes, since a view brings settings of its own.
 * @param {Lane} lane @returns {Generator<[string, Setting]>}
 */
function* settingsOf(lane) {
  for (const control of lane.tools.querySelectorAll("input, select")) {
    const { name } = /** @type {HTMLSelectElement} */ (control);
    if (name) yield [name, settingOf(/** @type {HTMLSelectElement} */ (control))];
  }
  yield* Object.entries(lane.scene?.settings?.() ?? {});
  yield* Object.entries(lane.timeline.settings());
}

/** The fields of a player's place that differ from what its runs open with. @param {Player} player @returns {Place} */
export function capture(player) {
  const { lanes } = player;
  const steps = lanes.map(({ step }) => step);
  const latest = Math.max(...lanes.map(({ replay, step }) => replay.timeOf(step)));
  // An instant has many steps, so a time will do only between events.
  const between = player.timed && player.time !== latest;
  /** @type {Place} */
  const place = {
    ...(between ? { time: player.time } : { step: lanes.length > 1 ? steps : steps[0] }),
    job: player.selection ?? undefined,
    colour: player.colouring.chosen ?? undefined,
    zoom: lanes[0].timeline.chosenZoom ?? undefined,
  };
  const all = lanes.map((lane) => Object.fromEntries(settingsOf(lane)));
  for (const name of new Set(all.flatMap(Object.keys))) {
    const settings = all.map((own) => own[name]).filter(Boolean);
    if (settings.every(({ value, usual }) => value === usual)) continue;
    const values = settings.map(({ value }) => value);
    place[name] = new Set(values).size > 1 ? values : values[0];
  }
  return place;
}

/**
 * Show some runs at a place. Whatever the place leaves out goes back to the usual.
 * @param {Player} player @param {import("schedscope/sources.js").Source[]} sources @param {Place} place
 * @returns {Promise<string[]>} a sentence for each field that these runs cannot honour
 */
export async function restore(player, sources, place) {
  player.playing = false;
  player.selection = place.job ?? null;
  player.colouring.wanted = place.colour ?? null;
  for (const { timeline } of player.lanes) timeline.zoomed = null;
  if (!(await player.show(sources, place))) return [];

  const unmet = beyondTheEnd(player, place);
  const { lanes, colouring } = player;
  if (place.zoom) {
    const [{ timeline }, [from, until]] = [lanes[0], place.zoom];
    timeline.showRange(place.zoom);
    if (!timeline.zoomed && until - from < timeline.whole)
      unmet.push("The zoom holds no part of this run, so all of it is shown.");
  }
  if (place.colour && place.colour !== colouring.mode)
    unmet.push(`These jobs cannot be coloured by '${place.colour}'.`);
  lanes.forEach((lane, index) => {
    for (const [name, { value, usual, set, choices }] of settingsOf(lane)) {
      let wanted = (Array.isArray(place[name]) ? place[name][index] : place[name]) ?? usual;
      if (choices && !choices.includes(wanted)) {
        unmet.push(`This run has no ${name} '${wanted}', so it shows '${usual}'.`);
        wanted = usual;
      }
      if (wanted !== value) set(wanted);
    }
  });
  await Promise.all(lanes.map((lane) => lane.finding));
  if (place.job && player.selection === place.job && lanes.every(({ selected }) => selected < 0)) {
    unmet.push(`This run has no job '${place.job}', so none is selected.`);
    player.select(null);
  }
  return [...new Set(unmet)];
}

/** @param {Player} player @param {Place} place */
function beyondTheEnd({ lanes, timed, end }, { step = [], time }) {
  if (timed && time !== undefined)
    return time > end
      ? [`This run ends before ${clock(time, lanes[0].replay.dates)}, so it opens at its end.`]
      : [];
  // Planners share one counter, which runs to the end of the longer.
  const last = (/** @type {number} */ index) => (timed ? lanes[index]?.replay.steps - 1 : end);
  return [step]
    .flat()
    .filter((each, index) => each > last(index))
    .map((each) => `This run ends before step ${count(each + 1)}, so it opens at its end.`);
}

/**
 * What follows a scenario's query in a link. If the scenario has an option called `step`, the
 * link names it twice, and the second is the cursor.
 * @param {string} query @param {Place} place
 */
export const inLink = (query, place) =>
  new URLSearchParams(query).has("step") ? { step: "", ...place } : place;
