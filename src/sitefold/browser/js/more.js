// Press the button under a list that loads more of it. Its label must say so, since any other may change something.

const MAX_PRESSES = 50; // a feed may have no end
const MIN_ITEMS = 3;
const KEPT_SHARE = 0.9; // of a page's texts; a counter and the label may change
const BUTTON = "button, a, [role=button], input[type=button], [onclick], [class*=more i], [id*=more i]";
const NO_BUTTON = ":disabled, [aria-disabled=true], [aria-haspopup]:not([aria-haspopup=false]), [role=tab]";
const NO_LISTS = `${AROUND_THE_CONTENT}, dialog, [role=dialog], svg, pre`;

const anyOf = (words) => `(?:${words.trim().split(/\s+/).join("|")})`;
const SHOW = anyOf(`load show see view display zeige? lade voir afficher charger ver cargar mostrar carregar mostra
  carica vedi toon laad visa ladda vis näytä lataa pokaż załaduj wczytaj zobrazit načíst показать загрузить показати
  завантажити muat tampilkan xem tải عرض تحميل`);
const MORE = anyOf(`more older earlier mehr weitere ältere plus davantage más mais altr[oie] più meer fler flere mer
  lisää więcej další více több daha ещ[её] больше ще більше lebih lainnya thêm المزيد`);
const SAYS_MORE = new RegExp(
  `^(?:${SHOW} )?(?:\\d+ )?${MORE}(?: |$)|^(?:加载|加載|載入|查看|显示|顯示)?更多|^(?:もっと|さらに)|더 ?보기$`,
  "iu",
);
const NAMED_MORE = /(?:load|show)[-_ ]?more/i; // in any language, the markup is English

function saysMore(button) {
  const label = labelOf(button) || button.value || "";
  const words = label.replace(/[^\p{L}\p{M}\d]+/gu, " ").trim();
  const names = `${button.id} ${button.getAttribute("class")}`;
  return label.length <= MAX_LABEL && (SAYS_MORE.test(words) || NAMED_MORE.test(names));
}

function holdsList(element, depth = 0) {
  const children = elementsIn(element);
  return areItems(children) || (depth < LEVELS_APART && children.some((child) => holdsList(child, depth + 1)));
}

function areItems(elements) {
  const counts = new Map();
  for (const { localName } of elements.filter(hasText)) counts.set(localName, (counts.get(localName) ?? 0) + 1);
  return Math.max(0, ...counts.values()) >= MIN_ITEMS;
}

// It must follow the items, so the button of one card, which opens that card, does not count.
function followsList(button) {
  for (let level = 0, node = button; level <= LEVELS_APART && node.parentNode; level++) {
    const siblings = elementsIn(node.parentNode);
    const before = siblings.slice(0, siblings.indexOf(node)).filter(hasText);
    if (areItems(before) || before.slice(-2).some((each) => holdsList(each))) return true;
    node = node.parentNode.host ?? node.parentNode;
    if (before.length && node.matches?.("li, tr, article")) return false;
  }
  return false;
}

function loadsMore(element) {
  if (!element.matches(BUTTON) || !saysMore(element) || element.querySelector("button, a, input")) return false;
  return !element.closest(NO_BUTTON) && element.checkVisibility() && !submitsOrLeaves(element) && followsList(element);
}

// A button may also uncover items that were there all along.
const readList = () => ({ ...readText(document.body), lines: document.body.innerText.split(/\n+/).length });

// Calls `keep` whenever the page has gained text and lost none. Returns whether it is still so after the last press.
async function* loadMore(keep) {
  const spent = new WeakSet();
  let isLonger = false;
  for (let presses = 0; presses < MAX_PRESSES && document.body; presses++) {
    const button = findShown(document.body, loadsMore, NO_LISTS).find((each) => !spent.has(each));
    if (!button) break;
    const [before, route, steps] = [readList(), currentRoute(), history.length];
    press(button);
    yield {};
    const after = readList();
    const texts = new Set(after.texts);
    const lost = before.texts.filter((text) => !texts.has(text));
    if (lost.length > Math.max(2, before.texts.length * (1 - KEPT_SHARE))) {
      // It has turned the page, or left it. The tabs are still to be opened.
      if (currentRoute() !== route && history.length > steps) {
        history.back();
        yield {};
      }
      return false;
    }
    const known = new Set(before.texts);
    const label = new Set(readText(button).texts); // it may now say that it has failed
    const isNew = (text) => !known.has(text) && !label.has(text);
    const hasGrown = after.texts.some(isNew) || after.lines > before.lines;
    if (hasGrown) keep();
    else spent.add(button);
    isLonger ||= hasGrown;
  }
  return isLonger;
}
