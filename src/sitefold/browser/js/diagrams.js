// Keep the source of a diagram that a script replaces with a drawing.

const DIAGRAM_CLASS = /(?:^|\s)(?:lang(?:uage)?-)?(mermaid|plantuml|graphviz|nomnoml|wavedrom|flowchart|d2)(?=\s|$)/;
const DRAWING = "svg, canvas, img, iframe, object";

const diagrams = new WeakMap(); // by the element that stands where the source stood

function diagramLanguage(node) {
  const named = [node, node.firstElementChild?.localName === "code" && node.firstElementChild];
  return named.map((each) => DIAGRAM_CLASS.exec(each?.getAttribute?.("class") ?? "")?.[1]).find(Boolean);
}

const hasDrawing = (node) => node.matches?.(DRAWING) || node.querySelector?.(DRAWING);

function keepSource(place, language, nodes) {
  if (!language || place?.nodeType !== Node.ELEMENT_NODE || diagrams.has(place)) return;
  // A script may empty the source's element before it replaces it.
  const source = diagrams.get(nodes[0])?.source ?? (nodes.some(hasDrawing) ? "" : nodes.map(sourceText).join(""));
  if (source.trim() && !PLACEHOLDER.test(source.trim())) diagrams.set(place, { language, source });
}

function sourceText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return node.localName === "br" ? "<br>" : [...node.childNodes].map(sourceText).join("");
}

new MutationObserver((records) => {
  records.forEach(({ target, removedNodes, addedNodes }, index) => {
    if (!removedNodes.length) return;
    const removed = [...removedNodes];
    keepSource(target, DIAGRAM_CLASS.exec(target.getAttribute?.("class") ?? "")?.[1], removed);
    // The drawing takes the source's place at once, or is put beside it just before.
    const before = records[index - 1];
    const added = addedNodes[0] ?? (before?.target === target ? before.addedNodes[0] : undefined);
    if (added && removed.length === 1) {
      const isCode = removed[0].localName === "pre";
      keepSource(added, diagramLanguage(removed[0]) ?? (isCode && diagramLanguage(added)), removed);
    }
  });
}).observe(document, { childList: true, subtree: true });

// A code block, if `node` is a diagram that was drawn.
function diagramSource(node) {
  const diagram = diagrams.get(node);
  if (!diagram || !(hasDrawing(node) || !node.textContent.trim())) return null;
  const lines = diagram.source.replace(/^\s*\n/, "").trimEnd().split("\n");
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const code = lines.map((line) => line.slice(indent)).join("\n");
  return make("pre", {}, make("code", { class: `language-${diagram.language}` }, code));
}
