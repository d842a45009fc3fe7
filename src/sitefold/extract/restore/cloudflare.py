"""Whatever looks like an e-mail address, which Cloudflare masks and its script restores."""

from turbohtml import Document, Text, unescape

_MASKED_LINK = "/cdn-cgi/l/email-protection#"


def unmask(document: Document) -> None:
    links = document.select(f'a[href*="{_MASKED_LINK}"]')
    masks = [mask for tag in ("a", "span", "template") for mask in document.select(f"{tag}[data-cfemail]")]
    for link in links:
        if address := _decode((link.attr("href") or "").partition(_MASKED_LINK)[2]):
            link.attrs["href"] = f"mailto:{address}"
    for mask in masks:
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
