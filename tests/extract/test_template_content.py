"""What a template must never cut, however much it repeats."""

import pytest

from extract.made_sites import (
    FOOTER,
    HEADER,
    MENU,
    PAGES,
    content_of,
    fit_of,
    framed,
    learnt,
    links,
    page,
    prose,
    story,
    text_of,
    title,
    words,
)

WARNING = "Never moor here at a spring tide, as the quay floods."
SHARED = prose("shared", 6)
SIGNATURE = "<pre>moor(boat)</pre>"
GOODS = [f'<div><a href="/{n}">{title(n)}</a> <span>${n}.50</span></div>' for n in range(30)]


def heading(n):
    return f"<h1>{title(n)}</h1>"


CONTENTS = {
    "warning under the title": lambda n: f"{heading(n)}<div>{WARNING}</div>{prose(n)}",
    "sentence that names the site": lambda n: f"{heading(n)}<div>This needs Harbour 2.</div>{prose(n)}",
    "contents under the title": lambda n: f"{heading(n)}<div>{links(range(3 * n, 3 * n + 3))}</div>{prose(n)}",
    "address of the subject": lambda n: f'{story(n)}<div>Home page: <a href="//{n}.test">{n}.test</a></div>',
    "warning above the title": lambda n: f"<div>{WARNING}</div>{story(n)}",
    "warning in the middle": lambda n: f"{story(n)}<div>{WARNING}</div>{prose(-n)}",
    "warning at the end": lambda n: f"{story(n)}<p>{WARNING}</p>",
    "boxed warning at the end": lambda n: f"{story(n)}<div>{WARNING}</div>",
    "same headings": lambda n: f"{story(n)}<h2>Parameters</h2><p>None.</p><h2>Returns</h2><p>Nothing.</p>",
    "same code": lambda n: f"{heading(n)}{SIGNATURE}{prose(n)}{SIGNATURE}",
    "same table": lambda n: f"{story(n)}<table><tr><th>Tide<th>Depth<tr><td>Low<td>2 m</table>{prose(-n)}",
    "see also": lambda n: f"{story(n)}<h2>See also</h2>{links(range(4))}",
    "boxed see also": lambda n: f"{story(n)}<div><h2>See also</h2>{links(range(4))}</div>",
    "list of subsections": lambda n: story(n) + links(range(n + 1, n + 6)),
    "downloads": lambda n: f'{story(n)}<p><a href="/{n}.pdf">Paper</a> <a href="/{n}.zip">Data</a></p>',
    "nothing but links": lambda n: heading(n) + links(range(9 * n, 9 * n + 9)),
    "links without a title": lambda n: links(range(9 * n, 9 * n + 9)),
    "one line": lambda n: f"<p>This is page {n}.</p>",
    "only numbers differ": lambda n: f"<h1>Bolt {n}</h1><div>Length: {n} mm</div><div>{SHARED}</div>",
    "only the title differs": lambda n: f"<div>{heading(n)}</div><div>{SHARED}</div>",
    "one list under many titles": lambda n: f"<div>{heading(n)}</div><div>{links(range(30))}</div>",
    "one list in many orders": lambda n: f"<h1>Goods</h1><div>{''.join(GOODS[n:] + GOODS[:n])}</div>",
    "same goods": lambda n: f"<div>{story(n)}</div><div>{''.join(GOODS)}</div>",
    "price beside the text": lambda n: f"<div>{story(n)}</div><div><b>${n % 3}.99</b> In stock</div>",
    "title in a plain box": lambda n: f"<div>{title(n)}</div><div>{prose(n)}</div>",
    "pictures": lambda n: f'{heading(n)}<div><img src="/{n}.jpg">Photograph</div><div>{prose(n)}</div>',
    "thread": lambda n: (
        heading(n)
        + "".join(f'<div><a href="/u/{turn}">User {turn}</a>{prose((n, turn), 1)}</div>' for turn in range(2 + n % 4))
    ),
}
LAYOUTS = {
    "wrapped": framed,
    "flat": lambda n, content: page(n, f"<nav>{MENU}</nav>{content}<footer>© Harbour Society</footer>"),
    "main alone": lambda n, content: page(n, f"<main>{content}</main>"),
}
# With nothing around the content, a notice above the title cannot be told from a banner.
CASES = [
    (kind, layout) for kind in CONTENTS for layout in LAYOUTS if (kind, layout) != ("warning above the title", "flat")
]


@pytest.mark.parametrize(("kind", "layout"), CASES)
def test_content_stays_whole(kind, layout):
    def make(n):
        return LAYOUTS[layout](n, CONTENTS[kind](n))

    template = learnt(make)
    for number in range(PAGES + 5):
        assert content_of(make(number), template) == text_of(CONTENTS[kind](number))


def test_template_does_not_cut_other_links_in_the_place_of_its_menu():
    template = learnt(lambda n: page(n, f"<div>{MENU}</div><div>{story(n)}</div>"))
    index = page(50, f"<div>{links(range(40))}</div><div>{story(50)}</div>")

    assert fit_of(index, template) is None


def test_prose_in_the_place_of_the_footer_stays():
    html = page(50, f'{HEADER}<div class="k5">{story(50)}</div>{FOOTER.replace("</p>", "</p>" + prose("odd"))}')

    assert text_of(prose("odd")) in content_of(html, learnt(lambda n: framed(n, story(n))))


def test_slot_that_was_empty_on_every_sampled_page_stays_once_it_is_filled():
    def make(n, remark="No remarks have been made yet."):
        return page(n, f'{HEADER}<div class="k5">{story(n)}</div><div class="k6"><b>Remarks</b> {remark}</div>')

    remark = words("remark", 6)
    assert remark in content_of(make(50, remark), learnt(make))


def test_prose_at_the_end_of_a_long_menu_stays():
    def make(n):
        return page(n, f"<div>{story(n)}</div><div>{links(range(100))}{prose((n, 'late'), 1)}</div>")

    assert text_of(prose((50, "late"), 1)) in content_of(make(50), learnt(make))


def test_title_in_the_place_of_the_header_stays():
    html = page(50, f'<div class="k1">{MENU}{heading(50)}</div><div class="k5">{prose(50)}</div>{FOOTER}')

    assert title(50) in content_of(html, learnt(lambda n: framed(n, story(n))))
