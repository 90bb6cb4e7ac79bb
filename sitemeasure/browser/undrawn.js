// Runs first in a tab that is never drawn, and stands in for the events that drawing would cause.
(() => {
  const FRAME = 8; // ms
  const { setTimeout: later, clearTimeout: cancel } = window;
  window.requestAnimationFrame = (callback) => later(() => callback(performance.now()), FRAME);
  window.requestIdleCallback = (callback) =>
    later(() => callback({ didTimeout: false, timeRemaining: () => FRAME }));
  window.cancelAnimationFrame = window.cancelIdleCallback = (id) => cancel(id);

  class Observer {
    targets = new Set();
    constructor(callback) {
      this.callback = callback;
    }
    unobserve(target) {
      this.targets.delete(target);
    }
    disconnect() {
      this.targets.clear();
    }
    takeRecords() {
      return [];
    }
  }

  window.ResizeObserver = class extends Observer {
    observe(target) {
      this.targets.add(target);
      requestAnimationFrame(() => {
        if (!this.targets.has(target)) return;
        const contentRect = target.getBoundingClientRect();
        const size = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
        this.callback([{ target, contentRect, contentBoxSize: size, borderBoxSize: size }], this);
      });
    }
  };

  // Nothing is in view until `revealAll` says so, or an endless list would run away.
  const watchers = new Set();
  window.IntersectionObserver = class extends Observer {
    root = null;
    rootMargin = "0px";
    thresholds = [0];
    observe(target) {
      // Links and pictures are watched to fetch ahead, and headings to follow the reader.
      if (target.matches("img, h1, h2, h3, h4, h5, h6, a:not([rel~=next])")) return;
      this.targets.add(target);
      watchers.add(this);
    }
    static revealAll() {
      const seen = [...watchers].filter((watcher) => watcher.targets.size);
      for (const watcher of seen) {
        for (const isIntersecting of [false, true]) later(() => watcher.#tell(isIntersecting));
      }
      return seen.length > 0;
    }
    #tell(isIntersecting) {
      const entries = [...this.targets].filter((target) => target.isConnected).map((target) => {
        const box = target.getBoundingClientRect();
        const boxes = { boundingClientRect: box, intersectionRect: box, rootBounds: box };
        return { target, isIntersecting, intersectionRatio: +isIntersecting, time: 0, ...boxes };
      });
      if (entries.length) this.callback(entries, this);
    }
  };
})();
