"""Generated links, and the addresses of pages that may hold them."""

from hypothesis import strategies as st

_PIECES = ["http:", "https:", "file:", "//", "/", "/", "..", ".", "a", "b.html", "%2e", ":81", *"?#@\\ \t(|é~"]

HREFS = st.lists(st.sampled_from(_PIECES), max_size=7).map("".join)
BASES = st.sampled_from(["http://a.test/", "https://u@a.test:81/x(/y?a=/b#/c", "http://a.test/x/y", "file:///x/y", ""])
