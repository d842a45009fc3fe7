"""Declarative shadow DOM, flattened as it is drawn."""

from collections import defaultdict

from turbohtml import Document, Element, Node


def flatten(document: Document) -> None:
    # From the last to the first, so that the slots which are left in a template are its own.
    for template in reversed(document.select("template:is([shadowrootmode], [shadowroot])")):
        mode = template.attr("shadowrootmode") or template.attr("shadowroot") or ""
        if mode.lower() in ("open", "closed") and isinstance(host := template.parent, Element):
            _attach(host, template)


def _attach(host: Element, template: Element) -> None:
    """The host's own children show only where a slot asks for them."""
    template.extract()
    template.remove("style")  # its rules hold only inside it
    by_slot: defaultdict[str, list[Node]] = defaultdict(list)
    for child in host:
        by_slot[(child.attr("slot") or "") if isinstance(child, Element) else ""].append(child)
    slots = template.select("slot")
    host.clear()
    host.extend(content_of(template))
    for slot in slots:
        if assigned := by_slot.pop(slot.attr("name") or "", None):
            slot.replace_with(*assigned)
        else:
            slot.unwrap()


def content_of(element: Element) -> list[Node]:
    """The children, which a template keeps in a fragment of their own."""
    return list(element[0] if element.tag == "template" and len(element) else element)
