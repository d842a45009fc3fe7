"""What a worker does with its tasks."""

import msgspec

from extract.made_sites import FOOTER, HEADER, story, words
from sitefold.model.blobs import pack
from sitefold.model.pages import ConvertOptions, LearnTemplate, ParsePage, ScanOptions
from sitefold.read import read, read_all
from sitefold.workers import tasks


def task(name, html, mime_type="text/html"):
    return ParsePage(f"http://a.test/{name}", mime_type, "utf-8", pack(html.encode()), ScanOptions(), ConvertOptions())


def test_pages_that_are_read_together_come_out_as_they_do_alone():
    batch = [
        task("long/story", f'{HEADER}{story(1)}<a href="next">More</a>{FOOTER}'),
        task("moved", '<meta http-equiv="refresh" content="0; /b">'),
        msgspec.structs.replace(task("broken", ""), packed_body=b"not zstd"),
        task("notes", "Plain words.", "text/plain"),
        task("short", '<table><tr><th>A<tr><td><a href="next">b</a></table>'),
    ]
    results = read_all(batch)

    assert results == [read(each) for each in batch]
    assert results[2].reason == "conversion-failed"
    assert "[b](http://a.test/next)" in results[4].page.markdown.decode()


def test_a_page_that_raises_in_a_late_pass_fails_alone():
    good = task("good", story(1))
    bad = msgspec.structs.replace(good, convert_options=ConvertOptions(templates=(b"not JSON",)))
    before, failed, after = read_all([good, bad, good])

    assert failed.reason == "conversion-failed"
    assert before == after == read(good)


def test_a_huge_page_is_left_out_of_the_sample(monkeypatch):
    usual = [task(number, f"{HEADER}{story(number)}{FOOTER}") for number in range(12)]
    sample = [task("index", f"{HEADER}<p>{words('index', 40_000)}{FOOTER}"), *usual]
    expected = tasks.learn_template(LearnTemplate("", usual, ""))
    parsed = []
    real = tasks.tree_of
    monkeypatch.setattr(tasks, "tree_of", lambda page: parsed.append(page) or real(page))

    assert tasks.learn_template(LearnTemplate("", sample, "")) == expected
    assert parsed == usual


def test_a_long_base_is_not_repeated_in_every_link():
    links = "".join(f'<a href="{number}">Page</a><img src="{number}.png">' for number in range(50))
    for base, first_link in ((f"/{'x' * 20_000}/", "http://a.test/0"), (f"/b/?{'x' * 20_000}", "http://a.test/b/0")):
        result = read(task("page", f'<base href="{base}"><p>{links}<a href="#top">Top</a>'))

        assert result.scan.links[0] == first_link
        assert len(result.page.markdown) + sum(map(len, result.scan.links)) < 10_000
