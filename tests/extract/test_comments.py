"""Comments under an article are left out; the posts of a discussion are kept, with their authors' names."""

import pytest

from extract.made_sites import content_of, framed, learnt, page, parse, prose, story, text_of, title, words
from sitefold.extract.comments import Talk, drop_comments
from sitefold.extract.convert import convert
from sitefold.extract.facts import Facts
from sitefold.model.pages import ConvertOptions

SAID = prose("said", 2)
FORM = "<form><label>Your view</label><textarea></textarea></form>"
NAMES = ["ana", "bo_77", "Cy Lee"]

COMMENTS = {
    "wordpress": f"""<div id="comments" class="comments-area"><h2>One reply</h2><ol class="comment-list">
        <li class="comment"><b class="fn">Ana</b>{SAID}</ol><div id="respond">{FORM}</div></div>""",
    "old wordpress": f"""<h3 id="comments">One response</h3><ol class="commentlist">
        <li id="comment-4"><cite>Ana</cite>{SAID}</ol><div id="respond"><h3>Leave a reply</h3>{FORM}</div>""",
    "heading as id": f'<section id="comments"><h2>Comments</h2><div><time>Today</time>{SAID}</div></section>',
    "bare": f'<div class="comments"><div class="comment">{SAID}</div></div>',
    "no holder": f'<h2>Replies</h2><div class="comment"><span class="author">Ana</span>{SAID}</div>',
    "camel case": f'<div class="PostPage-commentsSection"><div><img class="Avatar" src="a">{SAID}</div></div>',
    "microdata": f'<div itemtype="https://schema.org/Comment"><b itemprop="author">Ana</b>{SAID}</div>',
    "german": f'<section id="kommentare"><div class="kommentar">{SAID}</div></section>',
    "form alone": '<form id="commentform"><p>Be kind.</p><textarea></textarea></form>',
}
NO_COMMENTS = {
    "code": '<pre><span class="comment"># moor</span><div class="comment"><span class="user">me</span></div></pre>',
    "section": f'<section id="comments"><h2>Comments<a href="#comments">¶</a></h2>{SAID}</section>',
    "subsections": f'<div id="comments"><h2>Comments</h2><div id="comment-style"><h3>Style</h3>{SAID}</div></div>',
    "description of a function": f'<div class="comment cmt">{SAID}</div>',
    "field of a record": '<div class="list-comments">Comments: 10 pages</div>',
    "state of the article": f'<div class="post has-comments"><time>Today</time>{SAID}</div>',
    "tag of the article": f'<div class="tag-comments"><time>Today</time>{SAID}</div>',
    "opinion": f'<article class="comment"><h1>Why</h1><time>Today</time>{SAID}</article>',
    "commentary": f'<div class="commentary"><cite>Ana</cite>{SAID}</div>',
}


def left_of(html):
    facts = Facts(parse(page(1, html)))
    return drop_comments(facts), text_of(facts.body)


@pytest.mark.parametrize("kind", COMMENTS)
def test_comments_under_an_article_go_whole(kind):
    assert left_of(story(1) + COMMENTS[kind]) == (Talk.COMMENTS, text_of(story(1)))


@pytest.mark.parametrize("kind", NO_COMMENTS)
def test_what_is_only_called_a_comment_stays(kind):
    assert left_of(story(1) + NO_COMMENTS[kind]) == (Talk.NONE, text_of(story(1) + NO_COMMENTS[kind]))


def test_a_picture_is_article_enough_on_a_blog():
    assert left_of(f'<div class="hentry"><h1>Dusk</h1><img src="a"></div>{COMMENTS["bare"]}') == (Talk.COMMENTS, "Dusk")


def test_a_link_down_to_the_comments_shows_that_they_are_not_the_page():
    assert left_of(f'<h1>Dusk</h1><a href="#comments"></a>{COMMENTS["bare"]}') == (Talk.COMMENTS, "Dusk")


def test_comments_on_a_mere_link_are_the_page():
    assert left_of(f'<h1><a href="/x">Dusk</a></h1>{COMMENTS["bare"]}') == (Talk.DISCUSSION, f"Dusk {text_of(SAID)}")


def test_blog_about_code_loses_comments_that_few_posts_have():
    def make(n):
        return framed(n, f"{story(n)}<pre>moor({n})</pre>{COMMENTS['bare'] * (n % 20 == 3)}")

    assert content_of(make(43), learnt(make)) == f"{text_of(story(43))} moor(43)"


@pytest.mark.parametrize(
    ("options", "stays"), [({}, False), ({"content": "full"}, True), ({"select": ".k5"}, True)], ids=str
)
def test_only_the_main_content_loses_its_comments(options, stays):
    converted = convert(parse(framed(1, story(1) + COMMENTS["wordpress"])), "", ConvertOptions(**options))

    assert (words(("said", 0), 18).encode() in converted.markdown) is stays


POSTS = {
    "phpbb": """<div class="post"><dl><dt><a class="username" href="/m">{name}</a><dd>Posts: 12</dl>
        <div class="postbody"><div><h3>Re: Tides</h3><div class="content">{text}</div>
        <div class="signature">Fair winds</div></div></div></div>""",
    "xenforo": """<article class="message"><h4><a class="username">{name}</a></h4>
        <div><article class="message-body">{text}</article><a href="/like">Like</a></div></article>""",
    "microdata": """<div itemtype="http://schema.org/Comment"><span itemprop="author">
        <span itemprop="name">{name}</span></span><div itemprop="text">{text}</div></div>""",
    "name below": """<div class="answer"><div>7 votes</div><div class="s-prose js-post-body">{text}</div>
        <a href="/users/login">Reply</a><a href="/users/4">{name}</a></div>""",
    "named comments": """<div class="comment"><span class="author-badge">Author</span><b class="author">{name}</b>
        <div class="comment-body">{text}</div></div>""",
}
FORUM = '<link rel="canonical" href="https://a.test/threads/tides.4/">'


def thread(kind, n):
    texts = [prose(n), "Thanks!", prose((n, 2), 1)]
    posts = "".join(POSTS[kind].format(name=name, text=text) for name, text in zip(NAMES, texts, strict=True))
    wanted = " ".join(f"{name} {text_of(text)}" for name, text in zip(NAMES, texts, strict=True))
    return framed(n, f"<h1>{title(n)}</h1><div>{posts}</div>", FORUM), wanted


@pytest.mark.parametrize("templates", [0, 1])
@pytest.mark.parametrize("kind", POSTS)
def test_every_post_of_a_thread_is_kept_under_its_author(kind, templates):
    html, wanted = thread(kind, 50)
    content = content_of(html, *[learnt(lambda n: thread(kind, n)[0])] * templates)

    assert wanted in content
    assert content.count("Thanks!") == 1


def test_post_has_its_own_author_and_date_and_not_those_that_it_quotes():
    quote = (
        '<blockquote><b class="author">Zed</b> <time>1 May 2024</time> <div class="post-body">Why?</div></blockquote>'
    )
    byline = '<b class="author">Ana</b><time datetime="2024-05-02">Today</time>'
    post = f'<div><div class="post-body">{quote}{SAID}</div>{byline}</div>'

    assert content_of(page(1, post * 2, FORUM)) == " ".join(
        [f"Ana , 2024-05-02 Zed 1 May 2024 Why? {text_of(SAID)}"] * 2
    )


def test_profile_beside_a_post_is_left_out():
    byline = '<p>By <a href="/member/1">Ana</a> on May 2, 2024, 5:11</p>'
    text = f'<div>{byline}<div class="post-content">{SAID}</div></div>'
    html = page(1, f"<h1>Tides</h1><div>{text}<div>Posts: 13</div></div>", FORUM)

    assert content_of(html).endswith(f"Ana , 2024-05-02 {text_of(SAID)}")


@pytest.mark.parametrize(
    ("url", "head"),
    [("https://a.test/t/tides/4", ""), ("", '<script type="application/ld+json">{"@type":"QAPage"}</script>')],
)
def test_address_or_json_ld_says_that_the_discussion_is_the_page(url, head):
    converted = convert(
        parse(framed(1, story(1) + POSTS["named comments"].format(name="Ana", text=SAID), head)), url, ConvertOptions()
    )

    assert f"**Ana**\n\n{words(('said', 0), 18)}".encode() in converted.markdown


def test_listing_of_posts_keeps_their_titles():
    entry = '<div><h2>{}</h2><b class="author">Ana</b><div class="post-content">{}</div></div>'
    content = content_of(page(1, "".join(entry.format(title(n), prose(n)) for n in range(4))))

    assert all(title(n) in content for n in range(4))


@pytest.mark.parametrize(
    ("url", "is_forum"),
    [
        ("https://forum.a.test/x", True),
        ("https://a.test/t/tides/41", True),
        ("https://a.test/questions/41/tides", True),
        ("https://a.test/viewtopic.php?t=4", True),
        ("https://a.test/2024/java-threads/", False),
        ("https://a.test/topic/tides/", False),
        ("https://a.test/library/threads/", False),
    ],
)
def test_address_of_a_forum(url, is_forum):
    assert Facts(parse(""), url).says_forum is is_forum
