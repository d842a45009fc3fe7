// Open the collapsed sections whose text is drawn only on a click, as in an accordion of questions.

const TITLE_LINE = "h2, h3, h4, h5, h6, dt, [role=heading]";
const CLOSED = "details:not([open]) > summary, [aria-expanded=false]:not([aria-haspopup], [role=combobox], [role=tab])";
const IN_AN_ACCORDION = `summary, ${TITLE_LINE}, [class*=accordion i], [class*=faq i], [data-slot^=accordion]`;

const lineOf = (title) => title.closest(TITLE_LINE) ?? title;
const isTitle = (element) => element.matches(`${TITLE_LINE}, summary, [aria-expanded]`);

// The panel that a title names, or else what follows it up to the next title.
function sectionOf(title) {
  if (namedPanel(title)) return [namedPanel(title)];
  const parts = [];
  for (let each = lineOf(title).nextSibling; each && !(each.matches && isTitle(each)); each = each.nextSibling) {
    parts.push(each);
  }
  return parts;
}

// Other buttons that expand something are menus.
function opensEmptySection(element) {
  if (!element.matches(CLOSED) || element.closest("nav") || submitsOrLeaves(element)) return false;
  const isSection = element.closest(IN_AN_ACCORDION) || /[?？]\s*$/.test(element.textContent);
  return Boolean(isSection) && !sectionOf(element).some(hasText);
}

async function* fillSection(title, copies) {
  if (!title.isConnected || clicksLeft <= 0) return;
  const route = currentRoute();
  clicksLeft--;
  press(title);
  await nextFrame(); // a details element tells of its opening in a later task
  yield {};
  if (currentRoute() !== route) clicksLeft = 0;
  if (currentRoute() !== route || !title.isConnected) return;
  const parts = sectionOf(title).filter((part) => hasText(part) && !part.contains(title));
  for (const part of parts) copies.get(part)?.remove();
  copies.get(lineOf(title))?.after(...parts.map((part) => copyShown(part, new Map())));
}
