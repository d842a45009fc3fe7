// The files of this folder run as one script in each page, before its own. This is what visit.py calls.

const LITTLE_TEXT = 1000; // characters

const currentRoute = () => location.pathname + (/^#[/!]/.test(location.hash) ? location.hash.split("?")[0] : "");

async function sample() {
  const wasDrawing = asksForFrames;
  asksForFrames = false;
  if (document.body) await nextFrame();
  const { hash, size, saysLoading } = readText(document.body);
  return {
    text: hash,
    busy: timers.size > 0 || document.readyState !== "complete",
    waiting: !size || (saysLoading && size < LITTLE_TEXT),
    empty: !size,
    unsure: worksUnseen || wasDrawing || asksForFrames || (!taken && size < LITTLE_TEXT) || hasLateScripts(),
  };
}

let taken; // the copy that will be saved, the steps that fill its tabs in, and the address that its links start from
let beforeScrolling; // while the page is being scrolled

function take() {
  taken = { ...copyWithTabs(document.documentElement), base: document.baseURI.split("#")[0] };
}

// A news site may load the next article below this one, and take its address.
const countTitles = () => document.querySelectorAll("h1").length;
const hasLeft = () => currentRoute() !== beforeScrolling.route && countTitles() > beforeScrolling.titles;

// The earlier copy stays if scrolling has done nothing, or harm.
function endScrolling() {
  const hasShrunk = () => readText(document.body).size < beforeScrolling.size / 2;
  if (changes > beforeScrolling.changes && !hasShrunk() && !hasLeft()) take();
  beforeScrolling = null;
}

async function* scrollAndTake() {
  const { size } = readText(document.body);
  beforeScrolling = { size, changes, route: currentRoute(), titles: countTitles() };
  for await (const request of scrollThrough()) {
    yield request;
    if (hasLeft()) break;
  }
  endScrolling();
}

// Each yield hands over to the crawler, which waits until the page has settled again.
async function* explore(mayLoadMore) {
  ignoreRunningTimers();
  take();
  const route = currentRoute();
  yield* scrollAndTake();
  // Some lists go on by scrolling once their button has been pressed.
  if (mayLoadMore && currentRoute() === route && (yield* loadMore(take))) yield* scrollAndTake();
  yield* taken.steps;
}

let exploration;

// Scroll or click once. Gives null when there is no more to do.
async function step(mayLoadMore) {
  exploration ??= explore(mayLoadMore);
  const { done, value } = await exploration.next();
  return done ? null : value;
}

function html() {
  if (!taken) take();
  if (beforeScrolling) endScrolling(); // the time is up
  const root = taken.copy;

  // A router may have changed the address that relative links start from.
  for (const stale of root.querySelectorAll("base")) stale.remove();
  (root.querySelector("head") ?? root).prepend(make("base", { href: taken.base }));

  // Docsify writes an anchor as #/page?id=heading, which would make a page of every heading.
  if (window.$docsify) {
    for (const link of root.querySelectorAll("a[href*='#/'][href*='?id=']")) {
      link.setAttribute("href", link.getAttribute("href").split("?id=")[0]);
    }
  }
  return `<!doctype html>${root.outerHTML}`.toWellFormed();
}

Object.defineProperty(window, "__sitefold", { value: Object.freeze({ sample, step, html }) });
