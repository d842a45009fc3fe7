"""Content that the markup holds in another form: in `noscript`, `srcdoc` or a shadow root, or masked by Cloudflare."""

from collections import defaultdict

import turbohtml
from turbohtml import Document, Element, Node, Text, unescape

from sitefold.extract.facts import is_unseen_frame

MAX_FRAME_DEPTH = 4

_MAX_POSTER_TEXT = 100
_MASKED_LINK = "/cdn-cgi/l/email-protection#"


def open_noscript(document: Document, noscript: Element) -> None:
    """It is parsed alone, so that a tag which is left open in it ends with it."""
    markup = noscript.text
    if "<" in markup or "&" in markup:
        noscript.clear()
        noscript.extend(list(turbohtml.parse_fragment(markup, positions=False)))
        if noscript.closest("head") and (body := document.find("body")) is not None and not len(body):
            body.append(noscript)  # it was never closed, and holds the whole page


def open_frames(frames: list[Element], depth: int = 0) -> bool:
    """A page in `srcdoc` has no URL of its own, so it takes its frame's place. Say whether there was any."""
    frames = [frame for frame in frames if "srcdoc" in frame.attrs and frame.parent and not is_unseen_frame(frame)]
    for frame in frames:
        page = turbohtml.parse(
            frame.attr("srcdoc") or "", positions=False, scripting=True, allow_declarative_shadow_roots=False
        )
        if (body := page.find("body")) is None:
            continue
        body.remove("script, style, noscript, title, base, meta, link")  # these would speak for the whole page
        is_poster = len(body.text.strip()) < _MAX_POSTER_TEXT and body.select_one("a, img, button")
        if frame.attr("src") and is_poster:  # it stands in for a video until a click
            continue
        if depth + 1 < MAX_FRAME_DEPTH:
            open_frames(body.select("iframe"), depth + 1)
        frame.replace_with(Element("div", None, list(body)))
    return bool(frames)


def flatten_shadow_roots(document: Document) -> None:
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


def unmask_addresses(document: Document) -> None:
    for link in document.select(f'a[href*="{_MASKED_LINK}"]'):
        if address := _decode((link.attr("href") or "").partition(_MASKED_LINK)[2]):
            link.attrs["href"] = f"mailto:{address}"
    for mask in document.select(":is(a, span, template)[data-cfemail]"):
        if (text := _decode(mask.attr("data-cfemail") or "")) and mask.parent:
            if (mask.attr("href") or "").startswith("mailto:"):
                mask.set_text(text)
            else:
                mask.replace_with(Text(text))


def _decode(digits: str) -> str:
    """The first byte is the key, and each other one is XORed with it. What was masked is HTML source."""
    try:
        key, *masked = bytes.fromhex(digits)
        return unescape(bytes(byte ^ key for byte in masked).decode())
    except ValueError:
        return ""
