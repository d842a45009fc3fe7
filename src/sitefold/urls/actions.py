"""URLs and link texts that say that a request for them would change something. They matter only behind a log-in."""

import re
from urllib.parse import unquote

from sitefold.urls.parts import target_of
from sitefold.urls.shapes import parameters_of

# Compiled at their first use, since only a crawl with credentials needs them.
_LOG_OUT_URL = (
    r"(?<![a-z])(?:do|user|account)?(?:log|sign)[-_]?(?:out|off)(?![a-z])"
    r"|[/=](?:abmelden|ausloggen|d[ée]connexion|cerrar[-_]?sesi[oó]n|uitloggen|wyloguj|end[-_]?session)\b"
)
_TITLE = r"/(?:[^\W_]+[-+ ]){4}[^/?&;]*"  # a path segment of five words or more
_LOG_OUT_TEXT = (
    r"(?i)\W*(?:(?:log|sign)[ -]?(?:me )?(?:out|off)|abmelden|ausloggen|(?:se )?d[ée]conne(?:ct|x)\w*"
    r"|cerrar sesi[oó]n|uitloggen|wyloguj|выйти|выход|ログアウト|退出登录)\b.{0,40}"
)
_VERBS = """edit delete del remove destroy trash purge clear revert rollback undo restore move rename publish unpublish
    lock unlock approve unapprove reject accept decline confirm cancel ban unban block unblock enable disable activate
    deactivate toggle mark vote upvote downvote like unlike follow unfollow watch unwatch subscribe unsubscribe
    join leave buy purchase pay checkout add draftdel veaction unsub optout loeschen"""
# These are also nouns and the names of pages, so they count only as an order about something.
_AMBIGUOUS = "lock block mark move join leave watch like follow add clear accept pay del"
_RARE_AS_TEXT = "reorder revoke impersonate bookmark thanks suspend refund flush regenerate disconnect"
_WEAK_VERBS = frozenset([*_AMBIGUOUS.split(), *_RARE_AS_TEXT.split()])
_STRONG_VERBS = frozenset(_VERBS.split()) - _WEAK_VERBS
# And these name so many things that they count only at the end of a path, or as the value of ?action=.
_VAGUE = """create copy duplicate assign close reopen resume retry stop submit change empty favorite favourite star
    unstar ignore hide notify react reset restart rm"""
_ALL_VERBS = _STRONG_VERBS.union(_WEAK_VERBS, _VAGUE.split())
# What an order is about. It tells `delete-post` from `watch-strap`, and `markread` from `market`.
_NOUNS = """page post msg message topic thread forum comment reply draft issue user account item product file attachment
    cart basket wishlist subscription notification read unread asread tocart tobasket cache"""
_NOUN = rf"(?:{'|'.join(_NOUNS.split())})s?"
_VERB_TEXT = (
    rf"(?i)\W*(?:{'|'.join(_VERBS.split())}|bearbeiten|löschen|entfernen|kaufen|abonnieren|abbestellen|in den warenkorb"
    r"|modifier|supprimer|acheter|ajouter|s.abonner|se désabonner|editar|eliminar|borrar|comprar|añadir|suscribirse"
    r"|modifica|elimina|bewerken|verwijderen|править|редактировать|удалить|купить|編集|削除|编辑|删除)\b"
    r"(?! (?:an?|your) )(?:\W+\w+){0,4}\W*"  # "Add a printer" is the title of a page
)
_VERB_PARAMETERS = r"action|act|a|do|mode|op|cmd|task|method|_method|func|route|controller|veaction"
# A site guards with a token what has an effect. Under a common name, a token is known by its form.
_TOKEN_PARAMETER = r"""(?ix) [?&;] (?:
      (?:\w*nonce|_?(?:csrf|xsrf)\w*|sectok|(?:authenticity_|atl_|security|_xf)token|(?:form_|sess|my_post_)key)=
    | (?:hash=[\da-f]{8} | token=[\w-]{43} | auth=[\da-f]{40} | t=\d+(?:,|%2C)[\da-f]{32} | [\da-f]{32}=1)
      (?:[&;]|$) )"""
# After these comes the name of a manual's page, or of a file in a repository.
_MANUAL_PAGE = (
    r"/(?:docs?/(?:[^/]+/)*(?:api|cli|reference)/.*|(?:commands|cli|reference|guides?|tutorials?|tag)/[^/]+/?)$"
)
_SOURCE_FILE = r"(?<=[^/])/(?:blob|tree|src/(?:branch|commit|tag))/(?!\d+/)[^/]+/.+"
_ID = r"\d+|[\da-f-]{24,36}"
_SUBJECT = rf"(?i)(?:.*\.)?(?:{_ID})|cart|basket|action"  # a path segment that an order may be about


def url_logs_out(url: str) -> bool:
    """/logout, /users/sign_out and ?action=logoff, but not /blog-outline."""
    return bool(re.search(_LOG_OUT_URL, re.sub(_TITLE, "/", unquote(target_of(url)).lower())))


def text_logs_out(text: str) -> bool:
    return bool(re.fullmatch(_LOG_OUT_TEXT, text))


def url_changes_site(url: str) -> bool:
    """/posts/7/delete, ?do=edit and delete_post.php?id=7, but not /how-to-delete-a-post or /api/delete.html."""
    path, _, query = target_of(url).partition("?")
    if re.search(_TOKEN_PARAMETER, f"?{query}") or any(map(_parameter_orders, re.split("[&;]", query))):
        return True
    if re.search(r"(?i)\.html?$", path) and not query:  # a static file
        return False
    has_query = bool(parameters_of(url))
    path = re.sub(_SOURCE_FILE if has_query else f"{_SOURCE_FILE}|{_MANUAL_PAGE}", "", path)
    return _path_orders(path, has_query=has_query)


def text_changes_site(text: str) -> bool:
    """As "Delete this post" does. So may a manual's "Delete files", which takes a second sign to tell."""
    return bool(re.fullmatch(_VERB_TEXT, text))


def _parameter_orders(pair: str) -> bool:
    name, _, value = pair.partition("=")
    if re.fullmatch(_VERB_PARAMETERS, name.lower()):
        words = _words(unquote(value))
        return _is_order(words) or not _STRONG_VERBS.isdisjoint(words)
    words = _words(name)
    return _is_order(words) and (words[0] in _STRONG_VERBS or words[0] in _WEAK_VERBS or _names_object(words))


def _path_orders(path: str, *, has_query: bool) -> bool:
    segments = [re.sub(r"^_|\.[A-Za-z]\w*$", "", segment) for segment in path.strip("/").split("/")]
    has_subject = has_query or segments[0] == "admin" or any(re.fullmatch(_SUBJECT, segment) for segment in segments)
    if has_subject:  # else a capital shows a title, as in /wiki/Delete
        segments = [segment.lower() if segment.istitle() else segment for segment in segments]
    if not _STRONG_VERBS.isdisjoint(segments) or (has_subject and not _WEAK_VERBS.isdisjoint(segments)):
        return True
    ends_in_id = len(segments) > 1 and bool(re.fullmatch(_ID, segments[-1]))
    last = segments[-1 - ends_in_id]
    if not _is_order(words := _words(last)) or re.fullmatch(_SUBJECT, last):
        return False
    is_identifier = not re.search("[-+%]", last)  # as opposed to a title, such as add-a-printer
    if _names_object(words):
        return has_query or ends_in_id or (has_subject and is_identifier) or words[0] == "mark"
    return is_identifier and not ends_in_id and (has_query or (has_subject and len(words) == 1))


def _names_object(words: list[str]) -> bool:
    return bool(re.fullmatch(rf"(?:(?:all|as|to|from|my) )*{_NOUN}", " ".join(words[1:])))


def _is_order(words: list[str]) -> bool:
    return bool(words) and words[0] in _ALL_VERBS


def _words(name: str) -> list[str]:
    """Of `delete_post`, `deletePost`, `deletepost` or `cart/add`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    joined = words and re.fullmatch(f"(.+?)({_NOUN})", words[0])
    return [*joined.groups(), *words[1:]] if joined and joined[1] in _ALL_VERBS else words
