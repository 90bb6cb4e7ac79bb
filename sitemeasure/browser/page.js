// Runs before a page's own scripts: it keeps the page in place, and tells when it is built.
(() => {
  const LATEST_TIMER = 3000; // ms: what a page does later is no part of loading it
  const MOST_FRAMES = 4; // of one wait
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame } = window;

  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "SharedWorker"]) {
    delete window[name];
  }
  delete Navigator.prototype.serviceWorker;
  window.open = window.prompt = () => null;
  window.print = window.alert = window.confirm = () => false;
  addEventListener("submit", (event) => event.preventDefault(), true);
  HTMLFormElement.prototype.submit = () => {};

  const page = { leavesFor: null, mayLeave: false };
  Object.defineProperty(window, "__sitemeasure", { value: page });
  navigation.addEventListener("navigate", (event) => {
    if (page.mayLeave || event.destination.sameDocument) return;
    event.preventDefault();
    if (event.downloadRequest === null && event.navigationType !== "reload") {
      page.leavesFor ??= event.destination.url;
    }
  });

  // Timers are noted, so that an idle page can be wound forward instead of waited for.
  const timers = new Map();
  let skipped = 0;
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

  function nextTimer() {
    page.horizon ??= now() + LATEST_TIMER;
    let next;
    for (const timer of timers.values()) if (!next || timer.due < next.due) next = timer;
    return next?.due <= page.horizon ? next : undefined;
  }

  function wind() {
    const timer = nextTimer();
    if (!timer) return;
    skipped += Math.max(timer.due - now(), 0);
    cancel(timer.id);
    try {
      timer.run();
    } catch {}
  }

  let quietFrames = 0;
  const changes = new MutationObserver(() => (quietFrames = -1));
  changes.observe(document, { childList: true, subtree: true });

  // Wait for two frames in which no element comes or goes. True if more is to come.
  page.isBusy = async (mayWind) => {
    if (mayWind) wind();
    quietFrames = 0;
    for (let frames = 0; quietFrames < 2 && frames < MOST_FRAMES; frames++, quietFrames++) {
      await new Promise((done) => {
        onFrame(() => later(done));
        later(done, 250); // a page may keep itself from being drawn
      });
    }
    return quietFrames < 2 || document.readyState !== "complete" || Boolean(nextTimer());
  };

  // The next page is opened as by a new visitor.
  page.forget = () => {
    page.mayLeave = true;
    try {
      localStorage.clear();
      sessionStorage.clear();
    } catch {}
    return location.href;
  };

  page.reloadAt = (url) => {
    History.prototype.replaceState.call(history, null, "", url);
    location.reload();
  };
})();
