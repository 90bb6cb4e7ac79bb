// Runs after undrawn.js and page.js: it lengthens a page's lists, and hands the page to the crawl.
(() => {
  const MOST_BUTTONS = 10; // pressed in one step
  const page = __sitemeasure;
  const { revealAll } = IntersectionObserver;

  const scrollers = new Set(); // what listens for scrolling
  const { addEventListener: listen } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    // A framework captures every kind of event, whether the app wants it or not.
    if (type === "scroll" && rest[1] !== true && !rest[1]?.capture) scrollers.add(this ?? window);
    return listen.call(this ?? window, type, ...rest);
  };

  function scrollToEnd() {
    for (const each of [window, document]) if (each.onscroll) scrollers.add(each);
    for (const each of scrollers) {
      const box = each instanceof Element ? each : document.scrollingElement;
      box?.scrollTo({ top: box.scrollHeight, behavior: "instant" });
      each.dispatchEvent(new Event("scroll"));
    }
    return scrollers.size > 0;
  }

  function pressMore(buttons, label) {
    const isMore = (button) => {
      const text = button.matches("input") ? button.value : button.textContent;
      const words = text.trim().replace(/\s+/g, " ");
      return words.length < 200 && label.test(words) && !button.disabled && button.checkVisibility();
    };
    const found = [...document.querySelectorAll(buttons)].filter(isMore).slice(-MOST_BUTTONS);
    for (const button of found) button.click();
    return found.length > 0;
  }

  const links = new Map(); // by href: a list may drop its first items as it grows
  const ways = [revealAll, scrollToEnd, pressMore];
  let untried = [...ways];
  let address; // as it was before any list changed it

  // Try the next way to get more links. False once none of them brings any.
  page.lengthen = (buttons, label) => {
    address ??= [location.href, page.leavesFor];
    const before = links.size;
    for (const link of document.links) if (!links.has(link.href)) links.set(link.href, link);
    if (links.size > before) untried = [...ways];
    page.horizon = undefined;
    while (untried.length) {
      const way = untried.shift();
      if (way(buttons, new RegExp(label, "i"))) {
        ways.unshift(...ways.splice(ways.indexOf(way), 1)); // if it works, it is tried first
        return true;
      }
    }
    return false;
  };

  function shadowRootsIn(node) {
    const roots = [...node.querySelectorAll("*")].map((each) => each.shadowRoot).filter(Boolean);
    return [...roots, ...roots.flatMap(shadowRootsIn)];
  }

  // The page as HTML, or null if that is too long, with its address and where it would go.
  page.finish = (longest) => {
    for (const link of document.links) links.delete(link.href);
    if (links.size && document.body) {
      const dropped = document.body.appendChild(document.createElement("div"));
      dropped.hidden = true;
      for (const [href, link] of links) {
        dropped.append(Object.assign(link.cloneNode(true), { href }));
      }
    }
    for (const fallback of document.querySelectorAll("noscript")) fallback.remove();
    const root = document.documentElement;
    const start = root.cloneNode().outerHTML.replace("</html>", "");
    const content = root.getHTML({ shadowRoots: shadowRootsIn(document) });
    const html = `<!DOCTYPE html>${start}${content}</html>`;
    stop();
    return [longest && html.length > longest ? null : html, ...address];
  };
})();
