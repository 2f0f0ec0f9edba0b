// Asking the server, and writing the queries of addresses.

const NO_ANSWER = "The server does not answer. Start SchedScope again, then reload.";

/** The server refuses in plain words, which become the error's. @param {string} address @param {RequestInit} [options] */
export async function request(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Whether a request or a script failed to arrive at all. @param {unknown} error */
export const isLost = (error) =>
  error instanceof TypeError && /fetch|load failed/i.test(error.message);

/** What to tell the user of a failure. @param {unknown} error */
export const inWords = (error) =>
  isLost(error) ? NO_ANSWER : /** @type {Error} */ (error).message;

/** Values that are null or undefined are left out. @param {Record<string, string | number | null | undefined>} values */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  return String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
}
