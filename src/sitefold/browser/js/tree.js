// The tree as it is shown: a shadow root in place of its host's children, and what is slotted in its slot.

const UNSEEN = new Set(["script", "style", "noscript", "template"]);
const MEDIA = new Set(["img", "video", "audio", "iframe", "frame", "object", "embed"]);
const AROUND_THE_CONTENT = "nav, footer, aside, body > header";
const PLACEHOLDER = /^\W*(loading|please wait)\b[^.!?]{0,30}\W*$/i;

const shadowRoots = new WeakMap(); // closed ones too
watch(Element.prototype, "attachShadow", (root) => {
  shadowRoots.set(root.host, root);
  changeCounter.observe(root, TREE_CHANGES);
});

function shownChildren(node) {
  const slotted = node.localName === "slot" && node.assignedNodes ? node.assignedNodes() : [];
  return slotted.length ? slotted : (node.shadowRoot ?? shadowRoots.get(node) ?? node).childNodes;
}

// The elements below `root` that pass `test`, in order, less those within a match of `except`.
function findShown(root, test, except, found = []) {
  for (const child of shownChildren(root)) {
    if (child.nodeType !== Node.ELEMENT_NODE) continue;
    if (test(child)) found.push(child);
    if (!child.matches(except)) findShown(child, test, except, found);
  }
  return found;
}

function isInView(element) {
  const box = element?.getClientRects()[0];
  return !element || (Boolean(box) && box.top < innerHeight && box.bottom >= 0);
}

// A hash of all text, the texts and the size of the content, and whether anything in view says that it is loading.
function readText(root) {
  const read = { hash: 0, texts: [], size: 0, saysLoading: false };
  function visit(node, isContent) {
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.trim();
      // Without digits, so that a clock is no change.
      for (const char of text.replace(/\d/g, "")) read.hash = (read.hash * 31 + char.codePointAt(0)) | 0;
      if (PLACEHOLDER.test(text)) read.saysLoading ||= isInView(node.parentElement);
      else if (isContent && text) {
        read.texts.push(text);
        read.size += text.length;
      }
    } else if (node.nodeType === Node.ELEMENT_NODE && !UNSEEN.has(node.localName)) {
      isContent &&= !node.matches(AROUND_THE_CONTENT);
      if (isContent && MEDIA.has(node.localName)) read.size += 1;
      if (node.getAttribute("aria-busy") === "true") read.saysLoading ||= isInView(node);
      for (const child of shownChildren(node)) visit(child, isContent);
    }
  }
  if (root) visit(root, true);
  return read;
}

const inert = document.implementation.createHTMLDocument(""); // in which nothing loads or runs

function make(tag, attributes, ...children) {
  const element = inert.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}

// What has a meaning, and only the browser knows: from linked style sheets, or set by a script.
function keepLook(element, copy) {
  if (element.type === "checkbox") copy.toggleAttribute("checked", element.checked);
  if (!element.className && element.localName !== "ol") return;
  const { display, textDecorationLine, listStyleType } = getComputedStyle(element);
  if (textDecorationLine.includes("line-through")) copy.style.textDecorationLine = "line-through";
  if (/flex|grid/.test(display) && element.childNodes.length > 1) copy.style.display = display;
  if (element.localName === "ol" && /alpha|latin|roman/.test(listStyleType)) copy.style.listStyleType = listStyleType;
}

const wholeLists = new WeakMap(); // for a list that never holds all its rows, the copies of them

// `copies` gains the copy of each node.
function copyShown(node, copies) {
  const source = diagramSource(node);
  if (source) return source;
  const copy = inert.importNode(node, false);
  copies.set(node, copy);
  if (node instanceof HTMLElement) keepLook(node, copy);
  for (const child of wholeLists.get(node) ?? shownChildren(node)) {
    // Out of its shadow root, a style would hold for the whole page.
    const isScoped = child.localName === "style" && child.getRootNode() !== document;
    if (child.localName !== "noscript" && !isScoped) copy.appendChild(copyShown(child, copies));
  }
  return copy;
}
