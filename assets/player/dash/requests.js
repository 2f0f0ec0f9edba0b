// Requests that may take long: they show their progress, and can be cancelled.

import { newBox, removeBox, report } from "schedscope/dash/progress.js";
import { request } from "schedscope/server.js";

const BEAT = 400; // milliseconds before the box appears, and between its updates

/** Whether a request ended because the user cancelled it. @param {unknown} error */
export const isCancelled = (error) => error instanceof DOMException && error.name === "AbortError";

/** A name by which the server can be asked about a request. See dashboard/tasks.py. */
export const newTask = () => Math.random().toString(36).slice(2);

/**
 * Give `show` the words and fraction of a request's progress, until the result is called.
 * @param {string} task @param {string} label @param {(text: string, fraction?: number) => void} show
 */
export function followTask(task, label, show) {
  let following = true;
  const pause = () => new Promise((resume) => setTimeout(resume, BEAT));
  (async () => {
    await pause();
    if (following) show(label);
    while (following) {
      const { text, fraction } = await request(`/api/progress?task=${task}`)
        .then((answer) => answer.json())
        .catch(() => ({})); // the request itself says what is wrong
      if (following && text) show(text === label ? label : `${label} · ${text}`, fraction);
      await pause();
    }
  })();
  return () => void (following = false);
}

/** Like `request`. Hanging up is what cancels the server's work.
 * @param {string} label @param {string} address @param {RequestInit} [options] */
export async function longRequest(label, address, options) {
  const [task, control] = [newTask(), new AbortController()];
  /** @type {HTMLElement | undefined} */
  let box;
  const stopFollowing = followTask(task, label, (text, fraction) =>
    report((box ??= newBox(cancel)), text, fraction),
  );
  function end() {
    stopFollowing();
    removeBox(box);
  }
  function cancel() {
    control.abort(new DOMException("Cancelled.", "AbortError"));
    end();
  }
  const headers = { "X-Task": task };
  return request(address, { ...options, headers, signal: control.signal }).finally(end);
}
