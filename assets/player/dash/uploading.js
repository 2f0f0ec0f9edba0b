// The browser's half of dashboard/uploads.py: send dropped or chosen files.

import { newBox, removeBox, report } from "schedscope/dash/progress.js";
import { followTask, newTask } from "schedscope/dash/requests.js";
import { announce } from "schedscope/notices.js";

const MOST_FILES = 500; // the server takes a form of 1,000 parts
const trigger = () => document.getElementById("upload");
/** @type {XMLHttpRequest | null} */
let sending = null;

/** @param {string} text */
const refuse = (text) => announce({ text, warning: true });

/** The server's own refusals, such as a full disk's, are plain text. @param {XMLHttpRequest} request */
function answerTo(request) {
  const type = request.getResponseHeader("Content-Type") ?? "";
  if (type.includes("json")) return JSON.parse(request.responseText);
  const unknown = `The upload failed (${request.status}). See the server's log.`;
  return { error: type.startsWith("text/plain") ? request.responseText : unknown };
}

/** Whether this page's link names a file, and could not be opened without it. @param {string | null} reference */
function isAwaited(reference) {
  const unopened = document.querySelector("#link-error:not([hidden]), #stage:not([data-shown])");
  return unopened && reference && location.search.includes(reference.replace(/.*@/, ""));
}

/** @param {FileList | null} files */
function send(files) {
  const { lab, then, most = "0" } = trigger()?.dataset ?? {};
  if (!files?.length) return;
  sending?.abort();
  const [file, ...others] = files;
  const name = others.length ? `${file.name} and ${others.length} more` : file.name;
  if (others.length >= MOST_FILES)
    return refuse(`That is over ${MOST_FILES} files. Put them in a zip.`);
  if ([...files].reduce((sum, { size }) => sum + size, 0) > Number(most)) {
    return refuse(
      `'${name}' is larger than the limit of ${Number(most) / 1e6} MB. Compress it with gzip or zip.`,
    );
  }
  document.querySelector("#announced .warning")?.remove(); // it was about an earlier try
  const [request, task] = [(sending = new XMLHttpRequest()), newTask()];
  const box = newBox(() => request.abort(), "upload-status");
  report(box, `Uploading ${name}`);
  request.upload.addEventListener("progress", ({ loaded, total }) =>
    report(box, `Uploading ${name}`, loaded / total),
  );
  request.upload.addEventListener("load", () => {
    report(box, `Reading ${name}`);
    const show = (/** @type {string} */ text, fraction = 0) => report(box, text, fraction);
    request.addEventListener("loadend", followTask(task, `Reading ${name}`, show));
  });
  request.addEventListener("loadend", () => removeBox(box));
  request.addEventListener("error", () =>
    refuse(
      `Cannot send '${name}'. Check that it is a file, not a folder, and that SchedScope is running.`,
    ),
  );
  request.addEventListener("load", () => {
    const answer = answerTo(request);
    if (answer.error) return refuse(answer.error);
    if ([answer.source, answer.site].some(isAwaited)) return location.reload();
    const unwanted = answer.site && !document.getElementById("site");
    if (then === "library" || !answer.clear || unwanted) return location.assign(answer.library);
    window.dash_clientside.set_props("uploaded", { data: { ...answer, at: Date.now() } });
  });
  const site = new URLSearchParams(location.search).get("site") ?? "";
  const query = new URLSearchParams({ [others.length ? "several" : "name"]: file.name, site });
  const form = new FormData();
  for (const each of files) form.append("files", each);
  request.open("POST", `/api/${lab}/upload?${query}`);
  request.setRequestHeader("X-Task", task);
  request.send(others.length ? form : file);
}

addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.matches("#upload, [data-upload]")) return;
  const multiple = ["batch", "buffer"].includes(trigger()?.dataset.lab ?? "");
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple });
  picker.addEventListener("change", () => send(picker.files));
  picker.click();
});

/** An open dialog may have a drop target of its own. @param {DragEvent} event */
const isOurs = (event) =>
  trigger() &&
  event.dataTransfer?.types.includes("Files") &&
  !document.querySelector("dialog[open]");

addEventListener("dragover", (event) => {
  if (!isOurs(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener(
  "dragleave",
  ({ relatedTarget }) => relatedTarget || document.body.classList.remove("dropping"),
);
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!isOurs(event)) return;
  event.preventDefault();
  send(event.dataTransfer?.files ?? null);
});
// Going back may restore the page as it was left, in the middle of an upload.
addEventListener("pagehide", () => sending?.abort());
