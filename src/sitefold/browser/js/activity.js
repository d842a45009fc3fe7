// What the page has set going, and so may still change its text.

const LONGEST_TIMER = 2000; // ms; a longer one is not about what is being drawn now
const LONGEST_FRAME = 1000; // ms
const TREE_CHANGES = { childList: true, characterData: true, subtree: true };

// Taken now, since a page may replace them.
const { Promise, setTimeout: setTimer, requestAnimationFrame: onFrame, requestIdleCallback: onIdle } = window;

const timers = new Map(); // their delays
const endlessDelays = new Set();
let worksUnseen = false; // on something whose end we are not told
let started = 0; // timers and requests, so far
let changes = 0; // to the tree, so far
const changeCounter = new MutationObserver(() => changes++);
changeCounter.observe(document, TREE_CHANGES);

// Tell `listener` the result and the arguments of each call of a function or constructor.
function watch(owner, name, listener) {
  const told = (result, values) => (listener(result, ...values), result);
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, values) => told(Reflect.apply(target, self, values), values),
    construct: (target, values, subclass) => told(Reflect.construct(target, values, subclass), values),
  });
}

watch(window, "setTimeout", (timer, _, delay = 0) => {
  if (delay > LONGEST_TIMER || endlessDelays.has(delay)) return;
  started++;
  timers.set(timer, delay);
  setTimer(() => timers.delete(timer), delay);
});
watch(window, "clearTimeout", (_, timer) => timers.delete(timer));
watch(window, "fetch", () => started++);
watch(XMLHttpRequest.prototype, "send", () => started++);
for (const [owner, ...names] of [
  [window, "setInterval", "Worker"],
  [IDBFactory.prototype, "open"],
  [WebAssembly, "instantiate", "instantiateStreaming"],
]) {
  for (const name of names) watch(owner, name, () => (worksUnseen = true));
}
let asksForFrames = false; // since the last sample
watch(window, "requestAnimationFrame", () => (asksForFrames = true));

// Timers that still run once the page has settled run for ever. They are not awaited again after each scroll or click.
function ignoreRunningTimers() {
  for (const delay of timers.values()) endlessDelays.add(delay);
  timers.clear();
}

// A script that comes after the page has loaded is compiled on another thread.
function hasLateScripts() {
  const loaded = performance.getEntriesByType("navigation")[0]?.loadEventStart;
  const isLate = (entry) => entry.initiatorType === "script" && entry.responseEnd > loaded;
  return performance.getEntriesByType("resource").some(isLate);
}

// Resolves once a frame is drawn, its observers are told, and the page has no task left.
function nextFrame() {
  return new Promise((resolve) => {
    if (matchMedia("(scripting: none)").matches) resolve(); // a sandboxed page calls nothing back
    onFrame(() => onIdle(resolve, { timeout: 100 }));
    setTimer(resolve, LONGEST_FRAME);
  });
}
