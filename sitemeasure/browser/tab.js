// Runs in each page before the page's own scripts. tab.py calls `__sitemeasure`.
(() => {
  const LATEST_TIMER = 3000; // ms: what a page does later is no part of loading it
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame } = window;

  try { // each page is opened as by a new visitor
    localStorage.clear();
    sessionStorage.clear();
  } catch {}
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "SharedWorker"]) {
    delete window[name];
  }
  window.open = () => null;
  window.print = () => {};
  addEventListener("submit", (event) => event.preventDefault(), true);
  HTMLFormElement.prototype.submit = () => {};

  // Timers are noted, so that an idle page can be wound forward instead of waited for.
  const timers = new Map();
  let skipped = 0;
  let horizon = LATEST_TIMER;
  const now = () => performance.now() + skipped;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return later(callback, delay);
    const run = () => {
      timers.delete(id);
      callback.apply(window, rest);
    };
    const id = later(run, delay);
    timers.set(id, { id, run, due: now() + (+delay || 0) });
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    cancel(id);
  };

  function runNextTimer() {
    let next;
    for (const timer of timers.values()) if (!next || timer.due < next.due) next = timer;
    if (!next || next.due > horizon) return false;
    skipped += Math.max(next.due - now(), 0);
    cancel(next.id);
    try {
      next.run();
    } catch {}
    return true;
  }

  let hasChanged = false;
  new MutationObserver(() => (hasChanged = true)).observe(document, { childList: true, subtree: true });

  // One frame. False once nothing has changed in it, and no timer is left.
  async function isBusy(mayWind) {
    hasChanged = false;
    const ranTimer = mayWind && runNextTimer();
    await new Promise((done) => onFrame(() => later(done)));
    return ranTimer || hasChanged || document.readyState !== "complete";
  }

  Object.defineProperty(window, "__sitemeasure", { value: { isBusy } });
})();
