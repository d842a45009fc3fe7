"""URLs and link texts that say that a request for them would change something. They matter only behind a log-in."""

import re
from urllib.parse import unquote

from sitefold.urls.parts import target_of

# Compiled at their first use, since only a crawl with credentials needs them.
_LOG_OUT_URL = (
    r"(?<![a-z])(?:do|user|account)?(?:log|sign)[-_]?(?:out|off)(?![a-z])"
    r"|[/=](?:abmelden|ausloggen|d[ée]connexion|cerrar[-_]?sesi[oó]n|uitloggen|wyloguj)\b"
)
_LOG_OUT_TEXT = (
    r"(?i)\W*(?:(?:log|sign)[ -]?(?:me )?(?:out|off)|abmelden|ausloggen|(?:se )?d[ée]conne(?:ct|x)\w*"
    r"|cerrar sesi[oó]n|uitloggen|wyloguj|выйти|выход|ログアウト|退出登录)\b.{0,40}"
)
_VERBS = """edit delete del remove destroy trash purge clear revert rollback undo restore move rename publish unpublish
    lock unlock approve unapprove reject accept decline confirm cancel ban unban block unblock enable disable activate
    deactivate toggle mark vote upvote downvote like unlike follow unfollow watch unwatch subscribe unsubscribe
    join leave buy purchase pay checkout add draftdel veaction"""
# These are also nouns and the names of pages, so they count only as an order about something.
_AMBIGUOUS = "lock block mark move join leave watch like follow add clear accept pay del"
_WEAK_VERBS = frozenset(_AMBIGUOUS.split())
_STRONG_VERBS = frozenset(_VERBS.split()) - _WEAK_VERBS
_VERB_TEXT = (
    rf"(?i)\W*(?:{'|'.join(_VERBS.split())}|bearbeiten|löschen|entfernen|kaufen|abonnieren|abbestellen|in den warenkorb"
    r"|modifier|supprimer|acheter|ajouter|s.abonner|se désabonner|editar|eliminar|borrar|comprar|añadir|suscribirse"
    r"|modifica|elimina|bewerken|verwijderen|править|редактировать|удалить|купить|編集|削除|编辑|删除)\b(?:\W+\w+){0,4}\W*"
)
_VERB_PARAMETERS = r"action|act|a|do|mode|op|cmd|task|method|_method|func|route|controller|veaction"
_TOKEN_PARAMETER = r"[?&;](?:\w*nonce|_?(?:csrf|xsrf)\w*|sectok|authenticity_token|form_key|sesskey|atl_token)="


def url_logs_out(url: str) -> bool:
    """/logout, /users/sign_out and ?action=logoff, but not /blog-outline."""
    return bool(re.search(_LOG_OUT_URL, unquote(target_of(url)).lower()))


def text_logs_out(text: str) -> bool:
    return bool(re.fullmatch(_LOG_OUT_TEXT, text))


def url_changes_site(url: str) -> bool:
    """/posts/7/delete, ?do=edit and delete_post.php?id=7, but not /how-to-delete-a-post or /api/delete.html."""
    path, _, query = target_of(url).partition("?")
    if re.search(_TOKEN_PARAMETER, f"?{query}", re.IGNORECASE):  # a site guards with one what has an effect
        return True
    for name, _, value in (pair.partition("=") for pair in re.split("[&;]", query)):
        words = _words(unquote(value)) if re.fullmatch(_VERB_PARAMETERS, name.lower()) else _words(name)[:1]
        if not _STRONG_VERBS.isdisjoint(words) or _is_order(words) or _is_order(_words(name)[:3], min_words=2):
            return True
    if re.search(r"(?i)\.html?$", path) and not query:  # a static file
        return False
    segments = [re.sub(r"\.\w+$", "", segment) for segment in path.strip("/").split("/")]
    has_subject = bool(query) or any(segment.isdigit() for segment in segments)
    if has_subject and (len(words := _words(segments[-1])) <= 3 and _is_order(words)) and (query or len(words) == 1):
        return True
    return not _STRONG_VERBS.isdisjoint(segments) or (has_subject and not _WEAK_VERBS.isdisjoint(segments))


def text_changes_site(text: str) -> bool:
    """As "Delete this post" does. So may a manual's "Delete a file", which takes a second sign to tell."""
    return bool(re.fullmatch(_VERB_TEXT, text))


def _is_order(words: list[str], min_words: int = 1) -> bool:
    return len(words) >= min_words and (words[0] in _STRONG_VERBS or words[0] in _WEAK_VERBS)


def _words(name: str) -> list[str]:
    """Of `delete_post`, `deletePost` or `cart/add`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
