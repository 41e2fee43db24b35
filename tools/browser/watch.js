// Runs before each page's own scripts. It notes what listens for clicks, and whether the page is still at work.
(() => {
  const LONGEST_TIMER = 2500;
  const DEEPEST_CHAIN = 2; // timers that keep setting timers are a clock or a carousel, not pending work
  const watch = { listeners: new WeakSet(), timers: new Set(), changedAt: performance.now() };
  Object.defineProperty(window, "__astra", { value: watch });

  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (this instanceof Element && /^(click|mousedown|pointerdown)$/.test(type)) watch.listeners.add(this);
    return listen.call(this ?? window, type, ...rest);
  };

  const attach = Element.prototype.attachShadow; // a closed root would hide its controls
  Element.prototype.attachShadow = function (options) {
    return attach.call(this, { ...options, mode: "open" });
  };

  const [start, stop] = [window.setTimeout.bind(window), window.clearTimeout.bind(window)];
  let depth = 0;
  window.setTimeout = (work, delay = 0, ...rest) => {
    if (typeof work !== "function") return start(work, delay, ...rest);
    const level = depth + 1;
    const id = start(() => {
      watch.timers.delete(id);
      depth = level;
      try {
        work.apply(window, rest);
      } finally {
        depth = 0;
      }
    }, delay);
    if (delay <= LONGEST_TIMER && level <= DEEPEST_CHAIN) watch.timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => (watch.timers.delete(id), stop(id));

  new MutationObserver((changes) => {
    if (changes.some((change) => !/^(data-astra|style)$/.test(change.attributeName))) watch.changedAt = performance.now();
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  const ending = (animation) => animation.playState === "running" && animation.effect.getComputedTiming().endTime <= 600;
  watch.isQuiet = (quiet) =>
    document.readyState !== "loading" &&
    !watch.timers.size &&
    performance.now() - watch.changedAt >= quiet &&
    !document.getAnimations().some(ending);
})();
