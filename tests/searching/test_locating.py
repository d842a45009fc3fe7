import pytest

from sitefold import convert
from sitefold.model.blobs import pack
from sitefold.model.pages import PAGE_TYPE, ParsePage
from sitefold.searching.locating import offset_of

HTML = """<!doctype html><title>Fares</title><nav id="menu">Menu</nav><main>
<h2 id="air">By air</h2><dl><dt><code>fare(day)</code></dt><dd>What a zeppelin costs.</dd></dl>
<h2>By sea &amp; river</h2><p>Boats are slow.</p>
<dl><dt id="sea.fare"><code>fare(day)</code><a href="#sea.fare">¶</a></dt><dd>What a boat costs.</dd></dl>
<a name="old"></a><p>Rafts are <a href="http://127.0.0.1/free">free</a> of charge.</p><img id="picture" src="data:,">
</main>"""


@pytest.mark.parametrize(
    ("anchor", "words"),
    [
        ("air", "## By air"),
        ("by-sea--river", "## By sea"),
        ("sea.fare", "What a boat costs"),
        ("old", "Rafts are"),
        ("picture", "## By sea"),
        ("menu", None),
        ("absent", None),
        ('"]', None),
    ],
)
def test_where_an_anchor_leads(anchor, words):
    markdown = convert(HTML, select="main").markdown
    body = ParsePage("http://127.0.0.1/", PAGE_TYPE, "utf-8", pack(HTML.encode()), None, None, False)

    offset = offset_of(anchor, markdown, body)

    assert offset is None if words is None else 0 <= markdown.index(words, offset) - offset < 25
