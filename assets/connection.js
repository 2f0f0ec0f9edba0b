// While the server is away the page says so, and its requests wait and are sent again. Every one
// of them can be repeated, so neither Dash nor the player needs to know. This is a classic script,
// since it must be in place before Dash's first request.
(() => {
  const BEAT = 3000; // milliseconds between signs of life
  const RETRY = 500; // the same, while the server is away
  const SILENCE = 10_000;
  const ATTEMPTS = 3; // for a request that fails although the server answers others
  const FROM_A_PROXY = [502, 503, 504];

  const send = window.fetch.bind(window);
  const notice = Object.assign(document.createElement("div"), { id: "away", role: "alert" });
  /** @type {Promise<boolean> | null} */
  let looking = null;
  let requests = 0;
  /** @type {Map<string, number>} of the requests that have waited, each callback's newest */
  const newest = new Map();
  let incomplete = false; // a script did not arrive, and a browser never asks for it again

  const answers = () =>
    send("/api/health", { signal: AbortSignal.timeout(SILENCE) }).then(
      (response) => response.ok,
      () => false,
    );

  async function look() {
    if (await answers()) return false;
    notice.innerHTML =
      "<strong>The server is away.</strong> What you see may be out of date. " +
      "This page will catch up with your changes as soon as it is back.";
    document.body.append(notice);
    do await new Promise((resume) => setTimeout(resume, RETRY));
    while (!(await answers()));
    notice.remove();
    if (incomplete) location.reload(); // the address holds the state
    return true;
  }

  /** Wait until the server answers. Says whether it was away. */
  const present = () => (looking ??= look().finally(() => (looking = null)));

  /** The answer is read whole, since it can also break off halfway. @type {typeof fetch} */
  async function complete(address, options) {
    const response = await send(address, options);
    if (FROM_A_PROXY.includes(response.status)) throw new TypeError("Failed to fetch");
    await response.clone().arrayBuffer();
    return response;
  }

  /**
   * Which callback a request is for. Dash does not promise this format, so only requests that have
   * to wait are read, and one that cannot be read is simply sent.
   * @param {RequestInit | undefined} options
   */
  function callbackOf(options) {
    const body = typeof options?.body === "string" ? options.body : "";
    return body.match(/^\{"output":.*?"inputs":/)?.[0];
  }

  window.fetch = async (address, options) => {
    if (typeof address !== "string" || !address.startsWith("/")) return send(address, options);
    const number = ++requests;
    for (let failures = 0, failure; ;) {
      if (failure || notice.isConnected) {
        const callback = callbackOf(options);
        if (callback) newest.set(callback, Math.max(number, newest.get(callback) ?? 0));
        if (!(await present()) && ++failures === ATTEMPTS) throw failure;
        // Of the fifty positions that a slider passed meanwhile, only the last is worth running.
        if (callback && newest.get(callback) !== number) return new Response(null, { status: 204 });
      }
      try {
        return await complete(address, options);
      } catch (error) {
        // Firefox aborts answers halfway when the user stops the page, or sets out for another.
        const cut = error instanceof DOMException && !options?.signal?.aborted;
        if (!(error instanceof TypeError || cut)) throw error;
        failure = error;
      }
    }
  };

  setInterval(() => document.hidden || present(), BEAT);

  async function scriptLost() {
    incomplete = true;
    incomplete = await present();
  }
  addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && scriptLost(), {
    capture: true,
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    if (reason instanceof TypeError && /module/i.test(reason.message)) scriptLost();
  });
  addEventListener("script-lost", scriptLost);

  // Following a link would swap this page for the browser's error page.
  for (const kind of ["click", "submit"]) {
    addEventListener(kind, (event) => {
      if (!notice.isConnected || !(event.target instanceof Element)) return;
      if (kind === "click" && !event.target.closest('a[href^="/"]')) return;
      event.preventDefault();
      event.target.closest("dialog")?.close(); // it would cover the notice
    });
  }
})();
