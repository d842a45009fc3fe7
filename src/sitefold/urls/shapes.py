"""What a URL's spelling says about its page: which URLs are of one kind, and which page it may be a view of."""

import re
from functools import lru_cache
from urllib.parse import unquote_plus

from sitefold.urls.extensions import DATA_EXTENSIONS, extension_of, may_end_a_name
from sitefold.urls.parts import host_of, origin_of, path_of, target_of
from sitefold.urls.sessions import is_session_parameter
from sitefold.urls.tabs import around_commit, names_commit

# What is done with a page, as opposed to which page it is. Such a word is only a reason to try a few URLs first.
_ACTIONS = """add new create edit editor delete remove move rename revert undo upload submit purge
    history hist revision revisions rev diff compare oldid blame backlink backlinks recent source raw export
    print printable amp embed share email mail report flag vote rate rating like reactions watch unwatch follow
    subscribe reply replytocom quote comment-reply posting newreply newthread sendmessage
    login log-in signin sign-in signup sign-up register logout password lostpassword forgot-password reset-password
    search find cart basket add-to-cart checkout wishlist"""
ACTION_WORDS = frozenset(_ACTIONS.split())
# Wikis set their tools apart from the names of pages by a sign, as in /Mill/_history and /+history/Mill.
_TOOL = r"""(?x) (?:_|\+|@@) (?: history\w* | revisions? | diff | compare | blame | source | raw | highlight | meta
    | info | edit | modify | create | new | settings | dir | index | sitemap | \w*refs | similar\w* | plugin )"""
_FORMATS = "txt text csv tsv tab rss rss2 atom json xml ics pdf"
_ORDERS = ACTION_WORDS.union(_FORMATS.split())  # as the value of a verb
_RETURNS = "returnto return return_to returnurl return_url redirect redirect_to next back"
_RETURN_PARAMETERS = frozenset(_RETURNS.split())
_VERBS = "action act a do mode op cmd task view viewer controller route module func tab format feed output"
_VERB_PARAMETERS = frozenset(_VERBS.split())
_PAGING_PARAMETER = re.compile(
    r"(?i)(?:(?!\w*per_?page)\w*pag(?:e|ed|ina)(?:[-_]?(?:no|nr|num|number|\d))?|pg|seite|start|offset)=\d+"
)
_FILTER_NAME = r"(?i)filter|facet|sort|order|limit|per_?page|price|brand|colou?r|size|rating|stock|^f[\[%_]"
_PARAMETER = re.compile(r"[^&;]+")
_SCRIPT = re.compile(r"(?i)\.(?:php\d?|aspx?|cgi|pl|jsp|do|action|cfm)$")
_NAMESPACE = re.compile(r"(?i)[^\W\d][\w%]*(?::|%3A)(?:[\w%]+(?:/|%2F))?")  # Talk:, and Special:History/
_VERB = re.compile(r"[A-Za-z][A-Za-z_./%-]{0,30}")
_MIN_STATEMENT = 6  # words
_MAX_PARAMETERS = 12  # that are left out in turn, to find the page that a URL is a view of


def parameters_of(url: str) -> list[str]:
    """The `name=value` pairs that choose a page or a view of it: all but page numbers and session ids."""
    pairs = _PARAMETER.findall(url.partition("#")[0].partition("?")[2])
    return [pair for pair in pairs if not (_PAGING_PARAMETER.fullmatch(pair) or is_session_parameter(pair))]


def shape_of(url: str, *, nofollow: bool = False) -> str | None:
    """Equal for URLs that the same code of a site is likely to answer. None if nothing hints at junk."""
    target = target_of(url).lower()
    ending = file_ending(url) if "." in target and not target.endswith((".html", "/")) else ""
    if len(target) > 40 and (parts := around_commit(url)):
        return f"{parts[0].partition('//')[2]}/<hash>{'/*' * bool(parts[1].strip('/'))}{ending}"
    if not (nofollow or ending or "?" in target or ":" in target or "%3a" in target or _may_name_action(target)):
        return None
    pairs = [] if ending and not names_commit(url) else parameters_of(url)
    verbs = [pair for pair in pairs if _is_verb(pair)]
    parameters = sorted({pair if pair in verbs else _masked(pair, keeps_namespace=not verbs) for pair in pairs})
    path, has_hint = _path_shape(path_of(url))
    if not (parameters or has_hint or nofollow or ending):
        return None
    return f"{host_of(url)}{path}{ending}{'?' * bool(parameters)}{'&'.join(parameters)}"


def file_ending(url: str) -> str:
    """Such as ".json", if it may be that of a file or of a page's name."""
    extension = extension_of(url)
    return f".{extension}" if extension in DATA_EXTENSIONS or may_end_a_name(url, extension) else ""


@lru_cache(1024)
def names_action(shape: str) -> bool:
    """Does a word in it say that it edits, prints, logs in or the like? Special:Name/ counts as one."""
    path, _, query = shape.lower().partition("/")[2].partition("?")
    if any(_action_in(segment) for segment in path.split("/")) or re.search(r":[\w%]+/", shape.partition("/")[2]):
        return True
    pairs = [pair.partition("=") for pair in query.split("&")]
    return any(
        name in ACTION_WORDS or name in _RETURN_PARAMETERS or not _ORDERS.isdisjoint(re.split("[_./-]", value))
        for name, _, value in pairs
    )


def orders_action(url: str) -> bool:
    """As ?do=edit does. Unlike a word in the path, that cannot be the name of a page."""
    return any(_is_verb(pair) and names_action(f"/?{pair}") for pair in parameters_of(url))


def names_file(url: str) -> bool:
    """As /tree/src/mill.c does in a code browser. A script or a web page may take any parameter."""
    return extension_of(url) not in ("", "html", "htm", "git") and not _SCRIPT.search(path_of(url))


def is_control(url: str) -> bool:
    """It orders an action, or names the page to come back to, as /login?next=/mill does."""
    return orders_action(url) or any(
        each.partition("=")[0].lower() in _RETURN_PARAMETERS for each in parameters_of(url)
    )


def bases_of(url: str) -> list[str]:
    """The URLs that it may be a view of, nearest first: with a parameter less, with none, or without its action."""
    page, _, query = url.partition("#")[0].partition("?")
    pairs = _PARAMETER.findall(query)
    chosen = parameters_of(url)[:_MAX_PARAMETERS]
    rests = [[pair for pair in pairs if pair != left_out] for left_out in chosen]
    rests += [[pair] for pair in chosen] + [[]] * bool(chosen)
    bases = [f"{page}{'?' * bool(rest)}{'&'.join(rest)}" for rest in rests]

    segments = path_of(url).strip("/").split("/")
    for place in (n for n, segment in enumerate(segments) if _action_in(segment)):
        others = [segments[:place] + segments[place + 1 :], segments[: max(place - 1, 0)]]  # /x/reviews/add/ is of /x/
        for path in filter(None, map("/".join, others)):
            bases += [f"{origin_of(url)}/{path}{end}" for end in ("", "/")]
    return [base for base in dict.fromkeys(bases) if base != url]


def pages_of_tool(url: str) -> list[str]:
    """If it names a wiki's tool, the URLs of the page that the tool may be for."""
    segments = path_of(url).strip("/").split("/")
    place = next((n for n, segment in enumerate(segments) if _is_tool(segment)), None)
    if place is None:
        return []
    has_arguments = segments[place].startswith("_") and place > 0  # as /Mill/_plugin/attachments has
    path = "/".join(["", *segments[:place], *([] if has_arguments else segments[place + 1 :])])
    return [f"{origin_of(url)}{each}" for each in (path, f"{path}/") if each]


def names_copy(url: str) -> bool:
    """As /story/print, /amp/story, ?printable=yes, a wiki's ?rev=12 and a shop's ?variant=7 do."""
    copy = r"(?i)[/?&;=.](?:print|printable|amp)(?![a-z-])|[?&;](?:version|rev|revision|oldid|variant)=\d+(?:[&;]|$)"
    return bool(re.search(copy, target_of(url)))


def names_post_of(url: str, thread: str) -> bool:
    """As /t/mill/12/3 does of /t/mill/12, or of a later page of it."""
    parent, _, number = path_of(url).rstrip("/").rpartition("/")
    return number.isdigit() and parent[-1:].isdigit() and parent == path_of(thread).rstrip("/")


def adds_filter(url: str, base: str) -> bool:
    """Has it a parameter that `base` lacks, and that is no page number under a name of the site's own?"""
    added = set(parameters_of(url)).difference(parameters_of(base))
    return any(not pair.partition("=")[2].isdigit() or re.search(_FILTER_NAME, pair) for pair in added)


def names_page_number(url: str) -> bool:
    """Or may: ?p=2 is a post on some sites."""
    pairs = _PARAMETER.findall(url.partition("?")[2])
    return any(_PAGING_PARAMETER.fullmatch(pair) or re.fullmatch(r"p=\d{1,3}", pair) for pair in pairs)


def names_filter(url: str) -> bool:
    return any(re.search(_FILTER_NAME, pair.partition("=")[0]) for pair in parameters_of(url))


def refines(url: str, other: str) -> bool:
    """Is it `other` with further parameters, as a second filter is?"""
    page, _, query = url.partition("?")
    other_page, _, other_query = other.partition("?")
    pairs, other_pairs = _PARAMETER.findall(query), _PARAMETER.findall(other_query)
    return page == other_page and 0 < len(other_pairs) < len(pairs) and set(other_pairs).issubset(pairs)


def varies(url: str, other: str) -> bool:
    """Is it `other` in another order, format or tab, or at a commit? With another number, it may lead on instead."""
    ours, theirs = set(parameters_of(url)), set(parameters_of(other))
    name = path_of(other).rpartition("/")[2]
    if name and path_of(url).endswith(f"/{name}") and (not theirs or names_commit(url)) and not _SCRIPT.search(name):
        return True
    if path_of(url) != path_of(other):
        return carries_on(url, other) or any(_quotes(pair, theirs) for pair in ours)
    changed = {pair.partition("=")[0] for pair in theirs - ours}
    worded = {pair.partition("=")[0] for pair in ours - theirs if not re.search(r"=.*\d", pair)}
    return orders_action(url) or (len(ours & theirs) > 1 and len(changed) == 1 and changed <= worded)


def _quotes(pair: str, others: set[str]) -> bool:
    """As ?sql=select+*+from+sights+order+by+name does of ?sort=name."""
    words = re.findall(r"\w+", unquote_plus(pair.partition("=")[2]))
    return len(words) >= _MIN_STATEMENT and any(other.partition("=")[2] in words for other in others)


def carries_on(url: str, other: str) -> bool:
    """Does it only take the parameters of `other` to another page, as the links in a file's old version do?"""
    pairs = set(parameters_of(other))
    return bool(pairs) and pairs == set(parameters_of(url)) and path_of(url) != path_of(other)


def _may_name_action(path: str) -> bool:
    """A quick test, which most URLs fail."""
    if "/_" in path or "/+" in path or "/@@" in path:
        return True
    path = path.replace(".", "/")
    return not ACTION_WORDS.isdisjoint(path.split("/") + path.replace("-", "/").split("/"))


def _is_verb(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return name.lower() in _VERB_PARAMETERS and bool(_VERB.fullmatch(value))


def _masked(pair: str, *, keeps_namespace: bool) -> str:
    name, _, value = pair.partition("=")
    return f"{name}={_namespace_of(value) * keeps_namespace}*"


def _path_shape(path: str) -> tuple[str, bool]:
    """The path with the names of pages masked, and whether any of the rest hints at junk."""
    segments = path.strip("/").split("/")
    shaped: list[str] = []
    has_hint = False
    for place, segment in enumerate(segments):
        is_last = place == len(segments) - 1
        if not is_last and _namespace_of(f"{segment}/").endswith("/"):
            return "/".join(["", *shaped, _namespace_of(f"{segment}/") + "*"]), True
        if action := _action_in(segment):
            has_hint = True
            shaped = ["*"] * len(shaped) if _is_tool(segment) else shaped
            shaped.append(segment)
            if not is_last:
                shaped.append("*")
                break
        elif action is None and (_SCRIPT.search(segment) or not (place or is_last or segment[:1].isdigit())):
            shaped.append(segment)
        else:
            shaped.append(f"{_namespace_of(segment)}*")
    return "/".join(["", *shaped]), has_hint


def _action_in(segment: str) -> str | None:
    """`edit`, `login.php` and `wp-login.php`, but no static file, and no title such as `How-to-edit`."""
    if _is_tool(segment):
        return segment
    name = _SCRIPT.sub("", segment)
    word = name.rpartition("-")[2] if name != segment else name
    return next((each for each in (name.lower(), word.lower()) if each in ACTION_WORDS), None)


def _is_tool(segment: str) -> bool:
    return segment.startswith(("_", "+", "@@")) and re.fullmatch(_TOOL, segment) is not None


def _namespace_of(text: str) -> str:
    found = _NAMESPACE.match(text)
    return re.sub("(?i)%2F", "/", re.sub("(?i)%3A", ":", found[0])) if found else ""
