// Scroll to the end of the page, for what it loads only once that is in view.

const MAX_SCREENS = 100; // then it goes straight to the end
const MAX_LOADS = 25; // times that a scroll adds text; a feed may have no end
const MIN_PANE = 200; // pixels high
const MAX_WINDOW = 30000; // pixels high
const LOST_ROWS = 5;
const LOST_TEXT = 200; // characters

let watchesScrolling = false;
watch(IntersectionObserver.prototype, "observe", () => (watchesScrolling = true));
watch(EventTarget.prototype, "addEventListener", (_, type) => (watchesScrolling ||= /^scroll/.test(String(type))));

// The page, and the boxes in it that scroll on their own.
function scrollingPanes() {
  const scrolls = (element) =>
    element.clientHeight >= MIN_PANE &&
    element.scrollHeight > element.clientHeight + 1 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY) &&
    !element.matches(`${AROUND_THE_CONTENT}, pre, textarea`);
  const page = document.scrollingElement ?? document.documentElement;
  return [...new Set([page, ...findShown(document.documentElement, scrolls, `${AROUND_THE_CONTENT}, svg, pre, p`)])];
}

const isAtEnd = (pane) => pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1;

async function* scrollThrough() {
  // A consent notice may pin the page under it.
  const { body } = document;
  const isPinned = body?.offsetHeight > innerHeight && getComputedStyle(body).position === "fixed";
  if (isPinned) body.style.setProperty("position", "static", "important");
  const panes = scrollingPanes();
  if (!(watchesScrolling || worksUnseen || [window, document, ...panes].some((each) => each.onscroll))) return;
  const before = readText(document.body);
  const progress = { screens: 0, loads: 0, size: before.size, texts: new Set(before.texts) };
  const boxes = panes.slice(1).map((pane) => new SeenRows(pane));
  yield* scrollPane(panes[0], progress);
  for (const box of boxes) yield* scrollPane(box.pane, progress, () => box.look());

  // A virtual list holds only the rows that are in view, so the window is made tall enough for all.
  const after = new Set(readText(document.body).texts);
  const lost = [...progress.texts].filter((text) => !after.has(text));
  const beyond = Math.max(...panes.map((pane) => pane.scrollHeight - pane.clientHeight));
  if (beyond > 0 && (lost.length >= LOST_ROWS || lost.join("").length > LOST_TEXT)) {
    for (const pane of panes) pane.scrollTo({ top: 0, behavior: "instant" });
    yield { windowHeight: Math.min(innerHeight + beyond, MAX_WINDOW) };
    for (const box of boxes) box.keepIfNotAllShown();
  }
}

async function* scrollPane(pane, progress, onChange = () => {}) {
  while (progress.loads < MAX_LOADS && progress.screens++ < MAX_SCREENS + MAX_LOADS) {
    const [top, activity] = [pane.scrollTop, changes + started];
    const distance = progress.screens > MAX_SCREENS ? pane.scrollHeight : pane.clientHeight;
    pane.scrollBy({ top: distance, behavior: "instant" });
    const hasMoved = pane.scrollTop !== top;
    // A feed that does not fill the window yet waits for the event all the same.
    const listener = pane === document.scrollingElement ? document : pane;
    if (!hasMoved) listener.dispatchEvent(new Event("scroll", { bubbles: true }));
    if (hasMoved || asksForFrames) await nextFrame();

    let hasGrown = false;
    if (changes + started > activity || (hasMoved && worksUnseen && isAtEnd(pane))) {
      yield {};
      onChange();
      const { size, texts } = readText(document.body);
      for (const text of texts) progress.texts.add(text);
      hasGrown = size > progress.size;
      progress.size = Math.max(size, progress.size);
      progress.loads += hasGrown;
    }
    if (!hasGrown && (!hasMoved || isAtEnd(pane))) return;
  }
}
