// A virtual list in a box of fixed height never holds all its rows, so they are copied as they pass.

const MAX_LIST_DEPTH = 6; // of the rows' parent in its box

const elementsIn = (node) => [...shownChildren(node)].filter((child) => child.nodeType === Node.ELEMENT_NODE);

// The element that has the most children one below the other.
function listIn(element, depth = 0) {
  const children = elementsIn(element);
  const own = { element, lines: new Set(children.map((child) => child.getBoundingClientRect().top)).size };
  const inner = depth < MAX_LIST_DEPTH && own.lines < LOST_ROWS ? children.map((child) => listIn(child, depth + 1)) : [];
  return inner.reduce((best, other) => (other.lines > best.lines ? other : best), own);
}

class SeenRows {
  #rows = new Map(); // by their text

  constructor(pane) {
    this.pane = pane;
    this.list = listIn(pane).element;
    this.look();
  }

  look() {
    const origin = this.pane.getBoundingClientRect().top - this.pane.scrollTop;
    for (const row of elementsIn(this.list)) {
      const { top, left, height } = row.getBoundingClientRect();
      const text = readText(row).texts.join(" ");
      const alike = this.#rows.get(text) ?? [];
      // A row moves a little once the list has measured those above it.
      const isKnown = alike.some((each) => each.left === left && Math.abs(each.top - (top - origin)) <= height * 0.9);
      if (!text || isKnown) continue;
      alike.push({ top: top - origin, left, copy: copyShown(row, new Map()) });
      this.#rows.set(text, alike);
    }
  }

  keepIfNotAllShown() {
    const rows = [...this.#rows.values()].flat().sort((a, b) => a.top - b.top || a.left - b.left);
    const isCut = this.pane.scrollHeight > this.pane.clientHeight + 1 && rows.length > elementsIn(this.list).length;
    if (isCut) wholeLists.set(this.list, rows.map((row) => row.copy));
  }
}
