// Open the tabs whose panels are drawn only on a click. The page is copied first, so no click can take text away.

const MAX_CLICKS = 60;
const MAX_LABEL = 60; // characters
const LEVELS_APART = 3; // of a strip of tabs and its panels
const NAMED_TAB = ":is([role=tab], :is(button, li)[class*=tab i]:not([class*=table i], [class*=tabular]))";
const STRIP = `[role=tablist], .nav-tabs, .nav-pills, .tabs, .tab-list, .tab-nav, .tab-bar, .tab-buttons,
  :has(> ${NAMED_TAB} + ${NAMED_TAB}):not([role=tablist] *)`;
const TAB = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]";
const PLAIN_TAB = ":scope > :is(button, a), :scope > li > :is(button, a), :scope > :is(li, .tab):not(:has(a, button))";
const PANEL = "[role=tabpanel], .tab-pane, .tab-panel";
const SELECTED = `[aria-selected=true], [aria-pressed=true], [data-state=active], .active, .selected, .current,
  [class*=-active], [class*=_active], [class*=-selected], [class*=_selected]`;
const NO_CONTENT_TABS = "footer, aside, body > header, body > nav, dialog, [role=dialog], svg, pre, p";

let clicksLeft = MAX_CLICKS;

const labelOf = (tab) => readText(tab).texts.join(" ") || tab.textContent.trim() || tab.ariaLabel || "";
const labelsOf = (strip) => tabsOf(strip).map(labelOf).join("\n");
const isSelected = (tab) => tab.matches(`${SELECTED}, li:is(${SELECTED}) > *`);
const hasText = (panel) => readText(panel).size > 0;
const stripsIn = (root) => findShown(root, (each) => each.matches(STRIP) && tabsOf(each).length > 1, NO_CONTENT_TABS);

// Buttons with no role count as tabs only if one of them is marked as the chosen one.
function tabsOf(strip) {
  const marked = findShown(strip, (each) => each.matches(TAB), `${TAB}, ${STRIP}, ${PANEL}`);
  const plain = marked.length ? [] : [...strip.querySelectorAll(PLAIN_TAB)];
  const areLabels = plain.every((tab) => tab.textContent.trim().length <= MAX_LABEL);
  const tabs = areLabels && plain.filter(isSelected).length === 1 ? plain : marked;
  return tabs.filter((tab) => !tab.matches(":disabled, [aria-disabled=true]"));
}

function submitsOrLeaves(tab) {
  const controls = [tab.closest("a[href], button, input, label"), ...tab.querySelectorAll("a[href], button")];
  return controls.filter(Boolean).some((control) => {
    if (control.localName === "a") return !/^(#(?![/!])|javascript:)/i.test(control.getAttribute("href"));
    return control.form && control.type !== "button";
  });
}

function namedPanel(tab) {
  const names = ["aria-controls", "data-bs-target", "data-target", "href"].map((name) => tab.getAttribute(name));
  return names.map((name) => name && tab.getRootNode().getElementById?.(name.replace(/^#/, ""))).find(Boolean);
}

// The panels that follow a strip most closely. If none is marked as one, it is the next element.
function panelsAfter(strip) {
  let next;
  for (let level = 0, node = strip; level < LEVELS_APART && node; level++, node = node.parentElement) {
    const panels = [];
    for (let each = node.nextElementSibling; each; each = each.nextElementSibling) {
      if (UNSEEN.has(each.localName)) continue;
      const isPart = (part) => part.matches(`${PANEL}, ${STRIP}`);
      const parts = isPart(each) ? [each] : findShown(each, isPart, PANEL);
      if (parts.some((part) => !part.matches(PANEL))) break; // the next set of tabs
      panels.push(...parts);
      if (hasText(each)) next ??= each;
    }
    if (panels.length) return panels;
  }
  return next ? [next] : [];
}

function panelsOf(strip) {
  const named = tabsOf(strip).map(namedPanel).filter(Boolean);
  return [...new Set(named.length ? named : panelsAfter(strip))].filter((panel) => !panel.contains(strip));
}

function needsClicks(strip) {
  const tabs = tabsOf(strip);
  if (tabs.some(submitsOrLeaves)) return false;
  const panels = panelsOf(strip);
  // An element with no role may hold all the panels.
  const holders = panels.length === 1 && !panels[0].matches(PANEL) ? [...panels[0].children] : [];
  const hidesTheOthers = holders.filter((each) => hasText(each) && !each.checkVisibility()).length >= tabs.length - 1;
  return panels.length > 0 && panels.filter(hasText).length < tabs.length && !hidesTheOthers;
}

// Some libraries act on the press, and some on the click.
function press(tab) {
  const target = tab.querySelector("a[href], button") ?? tab;
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    target.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
  }
}

// Copy `root` at once, and give the steps that then fill the copy's tabs and sections in.
function copyWithTabs(root) {
  const copies = new Map();
  const copy = copyShown(root, copies);
  const strips = stripsIn(root);
  const titles = findShown(root, opensEmptySection, NO_CONTENT_TABS);
  const sets = strips.filter(needsClicks).map((strip) => {
    // A click may draw the strip anew, and it is then found again by its labels.
    const labels = labelsOf(strip);
    const alike = (among) => among.filter((each) => labelsOf(each) === labels);
    const position = alike(strips).indexOf(strip);
    const find = () => (strip.isConnected ? strip : alike(stripsIn(root.isConnected ? root : document.body))[position]);
    return { find, strip: copies.get(strip), panels: panelsOf(strip).map((panel) => copies.get(panel)) };
  });
  async function* steps() {
    // A set that is no longer in the copy was inside another's panel, and has been done with that.
    for (const set of sets) if (copy.contains(set.strip) && set.panels.every(Boolean)) yield* fillTabs(set);
    for (const title of titles) if (copy.contains(copies.get(title))) yield* fillSection(title, copies);
  }
  return { copy, steps: steps() };
}

async function* fillTabs({ find, strip, panels }) {
  const currentTabs = () => (find() ? tabsOf(find()) : []);
  const order = currentTabs().map((tab, index) => ({ index, label: labelOf(tab), isOpen: isSelected(tab) }));
  const route = currentRoute();
  const read = [];
  // The open one first, since a page need not mark the tab that a click has chosen.
  for (const { index, label, isOpen } of order.sort((a, b) => b.isOpen - a.isOpen)) {
    if (!isOpen) {
      if (!currentTabs()[index] || clicksLeft <= 0) break;
      clicksLeft--;
      press(currentTabs()[index]);
      yield {};
    }
    if (currentRoute() !== route) clicksLeft = 0; // a router shows another page now
    if (currentRoute() !== route || !currentTabs()[index]) break;
    const shown = panelsOf(find()).filter(hasText);
    const panel = namedPanel(currentTabs()[index]) ?? shown.find((each) => each.checkVisibility()) ?? shown[0];
    if (!panel || !hasText(panel) || panel.contains(find())) continue;
    const inner = copyWithTabs(panel);
    yield* inner.steps;
    for (const name of ["role", "hidden", "aria-hidden", "id"]) inner.copy.removeAttribute(name);
    inner.copy.classList.remove("tab-pane", "tab-panel");
    read.push({ index, label, copy: inner.copy });
  }

  // If the clicks changed nothing, or lost what was there, the copy stays as it is.
  const texts = read.map(({ copy }) => copy.textContent);
  const isKept = (panel) => !hasText(panel) || texts.some((text) => text.length >= panel.textContent.length);
  if (new Set(texts).size < 2 || !panels.every(isKept)) return;
  read.sort((a, b) => a.index - b.index);
  const labels = make("div", { role: "tablist" }, ...read.map(({ label }) => make("div", { role: "tab" }, label)));
  panels[0].replaceWith(make("div", {}, labels, ...read.map(({ copy }) => make("div", { role: "tabpanel" }, copy))));
  for (const old of [strip, ...panels]) old.remove();
}
