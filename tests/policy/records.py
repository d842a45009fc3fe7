"""Records and rules for the tables of these tests."""

from sitefold.model.records import Discovery, State, UrlRecord
from sitefold.policy.rules import Rules
from sitefold.settings import Settings

HOME = "http://a.test/"
URL = "http://a.test/page"


def rules(**settings):
    made = Rules(Settings(**settings))
    made.scope.add(HOME)
    return made


def link(depth=1, referrer=HOME, **others):
    return Discovery(depth=depth, referrer=referrer, **{"rank": 5, **others})


def record(state="done", found=None, url=URL, **others):
    return UrlRecord(url, State(state), found or link(), **others)
