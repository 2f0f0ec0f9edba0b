// Moments of a run as dates, in its log's time zone.

/** @typedef {{origin: number, zone: string}} Dates time 0 in seconds since 1970 */

const [HOUR, DAY] = [3600, 86400];
const MONTH = 30.44 * DAY;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const STEPS = [
  ...[1, 60].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit)),
  ...[1, 2, 3, 6, 12, 24, 48, 168, 336].map((n) => n * HOUR),
  ...[1, 2, 3, 6, 12, 24, 60, 120, 600].map((n) => n * MONTH),
];
const MONDAY = 4 * DAY; // the first, in 1970
const LETTERS = 13; // that fit in the room of one tick

/** @type {Map<string, Intl.DateTimeFormat>} making one is slow */
const formats = new Map();

/** What the zone's clocks showed, in seconds since 1970 as if it were UTC. @param {number} time @param {Dates} dates */
function wall(time, { origin, zone }) {
  const numeric = /** @type {const} */ ("numeric");
  const day = { year: numeric, month: numeric, day: numeric };
  const hour = { hour: numeric, minute: numeric, second: numeric };
  const format =
    formats.get(zone) ??
    new Intl.DateTimeFormat("en-US", { timeZone: zone, hourCycle: "h23", ...day, ...hour });
  formats.set(zone, format);
  const parts = format.formatToParts(Math.floor(origin + time) * 1000);
  const at = Object.fromEntries(parts.map(({ type, value }) => [type, Number(value)]));
  return Date.UTC(at.year, at.month - 1, at.day, at.hour, at.minute, at.second) / 1000;
}

/** @param {number} shown from `wall` */
const spelled = (shown) => new Date(shown * 1000).toISOString().slice(0, 19).replace("T", " ");

/** As in "2025-03-03 14:20:00". An hour that the clocks repeat has its offset. @param {number} time @param {Dates} dates */
export function date(time, dates) {
  const shown = wall(time, dates);
  if (wall(time - HOUR, dates) !== shown) return spelled(shown);
  const offset = shown - Math.floor(dates.origin + time);
  return `${spelled(shown)}${offset < 0 ? "-" : "+"}${spelled(Math.abs(offset)).slice(11, 16)}`;
}

/** A zone that only the server knows, such as `localtime`, leaves a run without dates. @param {Dates | null} dates */
export function usable(dates) {
  try {
    if (dates) wall(0, dates);
    return dates ?? null;
  } catch {
    return null;
  }
}

/** The dates of runs on one clock, if they agree. @param {{replay: {dates: Dates | null}}[]} lanes */
export function commonDates(lanes) {
  const [first, ...rest] = lanes.map(({ replay }) => replay.dates);
  return rest.every((each) => each?.origin === first?.origin) ? first : null;
}

/**
 * At most about `most` round moments, each with a label that gives the day or year where it is new.
 * There are fewer if long labels would touch.
 * @param {number} from @param {number} until @param {Dates} dates @param {number} most
 */
export function dateTicks(from, until, dates, most) {
  const letter = (until - from) / most / LETTERS; // in seconds
  for (const step of STEPS.filter((each) => until - from <= most * each)) {
    const ticks = ticksEvery(step, from, until, dates);
    if (!ticks.length) break;
    const apart = ticks.slice(1).every(({ time, label }, at) => {
      const halves = (label.length + ticks[at].label.length) / 2;
      return time - ticks[at].time >= (halves + 1) * letter;
    });
    if (apart) return ticks;
  }
  return [{ time: from, label: date(from, dates) }];
}

/** @param {number} step @param {number} from @param {number} until @param {Dates} dates */
function ticksEvery(step, from, until, dates) {
  const months = step >= MONTH ? Math.round(step / MONTH) : 0;
  const [first, last] = [wall(from, dates), wall(until, dates) + HOUR];
  const nth = (/** @type {number} */ n) =>
    months ? Date.UTC(1970, n * months) / 1000 : MONDAY + n * step;
  /** @type {{time: number, label: string}[]} */
  const ticks = [];
  let said = "";
  for (let n = Math.floor((first - MONDAY) / step) - 1; nth(n) <= last; n++) {
    const guess = from + nth(n) - first;
    const time = Math.floor(dates.origin + guess) - dates.origin + nth(n) - wall(guess, dates);
    if (time > until) break;
    if (time < from || wall(time, dates) !== nth(n)) continue; // the clocks may skip an hour
    const [year, month, day, hour] = spelled(nth(n)).split(/[- ]/);
    const name = `${months ? "" : `${Number(day)} `}${MONTHS[Number(month) - 1]}`;
    const [fine, coarse] =
      step < DAY ? [hour.slice(0, step < 60 ? 8 : 5), `${name} ${year}`] : [name, year];
    const both = step < DAY ? `${coarse} ${fine}` : `${fine} ${coarse}`;
    ticks.push({ time, label: coarse === said ? fine : both });
    said = coarse;
  }
  return ticks;
}
