// Runs in each page before the page's own scripts. tab.py calls `__sitemeasure`.
(() => {
  const LATEST_TIMER = 3000; // ms: what a page does later is no part of loading it
  const MOST_BUTTONS = 10; // pressed in one step
  const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: onFrame } = window;

  if (window !== top) return;

  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "SharedWorker"]) {
    delete window[name];
  }
  window.open = () => null;
  window.print = () => {};
  addEventListener("submit", (event) => event.preventDefault(), true);
  HTMLFormElement.prototype.submit = () => {};

  let leavesFor = null;
  let mayLeave = false;
  navigation.addEventListener("navigate", (event) => {
    if (mayLeave || event.destination.sameDocument) return;
    event.preventDefault();
    if (event.downloadRequest === null && event.navigationType !== "reload") {
      leavesFor ??= event.destination.url;
    }
  });

  // Timers are noted, so that an idle page can be wound forward instead of waited for.
  const timers = new Map();
  let skipped = 0;
  let horizon; // timers that are due later are left alone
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
    horizon ??= now() + LATEST_TIMER;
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

  const nextFrame = () =>
    new Promise((done) => {
      onFrame(() => later(done));
      later(done, 250); // a page may keep itself from being drawn
    });
  let hasChanged = false;
  new MutationObserver(() => (hasChanged = true)).observe(document, { childList: true, subtree: true });

  // One frame. False once nothing has changed in it, and no timer is left.
  async function isBusy(mayWind) {
    hasChanged = false;
    const ranTimer = mayWind && runNextTimer();
    await nextFrame();
    return ranTimer || hasChanged || document.readyState !== "complete";
  }

  // An endless list mostly waits for an element at its end to come into view.
  let sentinel;
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    if (!target.matches("a, img, h1, h2, h3, h4")) sentinel = target;
    return observe.call(this, target);
  };
  let hearsScrolling = false;
  const { addEventListener: listen } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    hearsScrolling ||= type === "scroll";
    return listen.call(this ?? window, type, ...rest);
  };

  const links = new Map(); // by href: a list may drop its first items as it grows
  const ways = [scrollToSentinel, scrollToEnd, pressMore];
  let untried = [...ways];

  // Try the next way to get more links. False once none of them brings any.
  async function lengthen(buttons, label) {
    const before = links.size;
    for (const link of document.links) {
      if (!links.has(link.href)) links.set(link.href, link.cloneNode(true));
    }
    if (links.size > before) untried = [...ways];
    horizon = undefined;
    while (untried.length) {
      const way = untried.shift();
      if (await way(buttons, new RegExp(label, "i"))) {
        ways.unshift(...ways.splice(ways.indexOf(way), 1)); // if it works, it is tried first
        return true;
      }
    }
    return false;
  }

  async function scrollToSentinel() {
    if (!sentinel?.isConnected) return false;
    scrollTo({ top: 0, behavior: "instant" }); // it must come into view anew
    await nextFrame();
    sentinel.scrollIntoView({ behavior: "instant" });
    return true;
  }

  function scrollToEnd() {
    if (!(hearsScrolling || window.onscroll || document.onscroll)) return false;
    const all = document.links;
    const boxes = new Set([document.scrollingElement]);
    for (let box of [all[all.length >> 1], all[all.length - 1]]) {
      for (; box; box = box.parentElement) boxes.add(box);
    }
    for (const box of boxes) box?.scrollTo({ top: box.scrollHeight, behavior: "instant" });
    dispatchEvent(new Event("scroll")); // for a list that is too short to scroll
    return true;
  }

  function pressMore(buttons, label) {
    const isMore = (button) =>
      label.test((button.value || button.textContent).trim().replace(/\s+/g, " ")) &&
      !button.disabled &&
      button.checkVisibility();
    const found = [...document.querySelectorAll(buttons)].filter(isMore).slice(-MOST_BUTTONS);
    for (const button of found) button.click();
    return found.length > 0;
  }

  // The page as HTML, or null if that is too long, with its address and where it would go.
  function finish(longest) {
    for (const link of document.links) links.delete(link.href);
    if (links.size && document.body) {
      const dropped = document.body.appendChild(document.createElement("div"));
      dropped.hidden = true;
      for (const [href, link] of links) dropped.append(Object.assign(link, { href }));
    }
    for (const fallback of document.querySelectorAll("noscript")) fallback.remove();
    const root = document.documentElement;
    const content = root.getHTML({ shadowRoots: shadowRootsIn(document) });
    const html = `<!DOCTYPE html>${root.cloneNode().outerHTML.replace("</html>", "")}${content}</html>`;
    const address = location.href;
    stop();
    return [longest && html.length > longest ? null : html, address, leavesFor];
  }

  function shadowRootsIn(node) {
    const roots = [...node.querySelectorAll("*")].map((each) => each.shadowRoot).filter(Boolean);
    return [...roots, ...roots.flatMap(shadowRootsIn)];
  }

  // Each page is opened as by a new visitor.
  function forget() {
    mayLeave = true;
    try {
      localStorage.clear();
      sessionStorage.clear();
    } catch {}
  }

  function reloadAt(url) {
    History.prototype.replaceState.call(history, null, "", url);
    location.reload();
  }

  const value = { isBusy, lengthen, finish, forget, reloadAt };
  Object.defineProperty(window, "__sitemeasure", { value });
})();
