import yaml
from hypothesis import given
from hypothesis import strategies as st

from sitefold.output.page_text import front_matter


def matter_of(text):
    assert text.startswith("---\n")
    return yaml.safe_load(text[4:].partition("\n---\n")[0])


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\n\x85\u2028\x7f\ufeff\uffff-:#'\"\\")))
def test_any_text_is_read_back_as_it_was(text):
    assert matter_of(front_matter({"title": text, "date": "2026-01-02"}).decode()) == {
        "title": text,
        "date": "2026-01-02",
    }


def test_files_follow_the_flag_and_their_metadata(site, command):
    def serve(description):
        site.page("/", head=f'<meta name="description" content="{description}">', title="Tides: no")

    serve("First")
    plain = command.crawl(site).pages["/"]
    marked = command.crawl(site, "--front-matter").pages["/"]
    assert marked.endswith(f"\n---\n\n{plain}")
    assert matter_of(marked).items() >= {"url": site.url(), "title": "Tides: no", "description": "First"}.items()

    serve("Second")
    assert matter_of(command.crawl(site, "--front-matter").pages["/"])["description"] == "Second"
    assert command.crawl(site, "--no-front-matter").pages["/"] == plain

    command.run("rebuild", "--front-matter")
    assert matter_of(command.crawl(site).pages["/"])["description"] == "Second"
    assert command.crawl(site, "--no-front-matter").pages["/"] == plain


def test_a_refresh_rewrites_no_file_that_is_the_same(site, command):
    site.page("/", head='<meta name="author" content="Zoë">')
    command.crawl(site, "--front-matter")
    [file] = command.output.glob("*.md")
    file.write_text("edited")
    command.crawl(site, "--front-matter")
    assert file.read_text() == "edited"


def test_get_and_convert_have_it_too(site, command):
    site.page("/", title="Tides")
    assert matter_of(command.run("get", site.url(), "--front-matter").stdout)["url"] == site.url()
    assert matter_of(command.run("convert", "-", "--front-matter", stdin="<title>1</title>Hi").stdout)["title"] == "1"
