"""The language of a code block, wherever its highlighter wrote it."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Element

_ATTRIBUTES = {"data-language", "data-lang", "data-code-language", "data-enlighter-language", "language", "syntax"}
_PREFIXED = re.compile(
    r"(?:^|\s)(?:(?:mw-highlight-)?lang(?:uage)?[-:]|highlight-source-|highlight-text-|brush:\s*|src-)([^\s;`]{1,40})"
)
_SPHINX = re.compile(r"(?:^|\s)highlight-([^\s`]{1,40}) notranslate")
_NAME = re.compile(r"[\w+#.-]{1,40}")
_NO_LANGUAGE = frozenset({"auto", "default", "fallback", "generic", "none", "nohighlight", "undefined", "unknown"})
# Some highlighters name the language by a bare class.
_WELL_KNOWN = frozenset(
    """bash c clojure console cpp csharp css dart diff dockerfile elixir erlang go graphql haskell html http ini java
    javascript js json jsx julia kotlin latex lua makefile markdown matlab mermaid nginx ocaml perl php powershell py
    python r ruby rust scala scss sh shell sql swift toml ts tsx typescript xml yaml yml zsh""".split()  # noqa: SIM905
)
_WRAPPERS_ASKED = 3


def language_of(block: Element) -> str:
    """The language, or an empty string."""
    for element in (block.find("code"), block):
        if element and (name := _stated(element) or _well_known(element.attr("class"), element.attr("lang"))):
            return "" if name in _NO_LANGUAGE else name
    for wrapper in islice(block.ancestors, _WRAPPERS_ASKED):
        if isinstance(wrapper, Element) and wrapper.tag in ("div", "figure"):
            name = _stated(wrapper)
            if not name and wrapper.tag == "figure":  # Hexo
                name = _well_known(wrapper.attr("class"), None)
            # Far from the code, "lang-en" is the language of the prose.
            if name and (name in _WELL_KNOWN or (len(name.partition("-")[0]) > 2 and name not in _NO_LANGUAGE)):
                return name
    return ""


def _stated(element: Element) -> str:
    for attribute in element.attrs:
        if attribute in _ATTRIBUTES and _NAME.fullmatch(name := element.attr(attribute) or ""):
            return name.lower()
    return _prefixed(element.attr("class") or "")


@lru_cache(maxsize=256)
def _prefixed(classes: str) -> str:
    match = _PREFIXED.search(classes) or _SPHINX.search(classes)
    return match[1].lower() if match and match[1].isprintable() else ""


@lru_cache(maxsize=256)
def _well_known(classes: str | None, lang: str | None) -> str:
    names = [*(classes or "").lower().split(), (lang or "").lower()]
    return next((name for name in names if name in _WELL_KNOWN), "")
