"""The pages' words for what the commands call by a short name. Their reader knows no flags."""

import re
from typing import NamedTuple

from sitefold.events import Outcome, Reason
from sitefold.model.wording import counted
from sitefold.service.crawls import CrawlSummary


class Words(NamedTuple):
    label: str
    meaning: str = ""  # and what to do


OUTCOMES = {
    Outcome.SAVED: "Saved",
    Outcome.FAILED: "Failed",
    Outcome.SKIPPED: "Skipped",
    Outcome.DUPLICATE: "Duplicate",
    Outcome.MOVED: "Redirect",
    Outcome.PENDING: "Waiting",
}

_AGAIN = "The next refresh tries again."
_AS_JUNK = "To keep such pages, turn on “Keep junk pages” in the settings."
_OPERATOR = "Whoever runs this server"

# fmt: off
REASONS: dict[str, Words] = {
    Reason.OUT_OF_SCOPE: Words("Outside the crawl", "The address is beyond what “How far to go” allows."),
    Reason.EXTENSION: Words("Not a web page",
        "The address names a file. Documents and pictures can be turned on in the settings."),
    Reason.NOT_A_PAGE: Words("Another kind of file",
        "The site sent no web page. Documents and pictures can be turned on in the settings."),
    Reason.REPEATED_SEGMENTS: Words("Address repeats itself", "A faulty link on the site leads in circles."),
    Reason.TOO_LONG: Words("Address too long", "It is longer than the crawl allows."),
    Reason.SKIP_WORD: Words("Has a skipped word", "The address holds a word that the settings skip."),
    Reason.EXCLUDED: Words("Excluded by a rule", "The address matches “Skip addresses that match”."),
    Reason.NOT_INCLUDED: Words("Not included by a rule", "The address does not match “Only addresses that match”."),
    Reason.NOT_SAVED: Words("Read only for its links", "The address does not match “Save only addresses that match”."),
    Reason.TOO_DEEP: Words("Too many links away", "It is further from the first page than the settings allow."),
    Reason.LOG_OUT: Words("Would log out", "Following it would end the crawl’s session."),
    Reason.CHANGES_SITE: Words("Might change the site", "Behind a log-in, the link looks like a button."),
    Reason.URL_FILTER: Words("Refused by a program", "The program that made this crawl filtered it out."),
    Reason.ROBOTS: Words("Forbidden to crawlers",
        "The site’s robots.txt forbids it. Only the site’s owner can change that."),
    Reason.ROBOTS_UNREACHABLE: Words("No robots.txt to be had",
        f"The site’s rules for crawlers could not be read. {_AGAIN}"),
    Reason.PRIVATE_ADDRESS: Words("Private address",
        f"It is on a private network. {_OPERATOR} can allow such addresses."),
    Reason.TRAP: Words("Endless series", "It continues a run of pages that never ends, as a calendar does."),
    Reason.SESSION_ID: Words("Same page, other session", "The address differs from a saved one only in a session id."),
    Reason.PROCESSED: Words("Read by a program", "A program read the file, and it is not of a kind that is saved."),
    Reason.SITEMAP: Words("List of pages", "It is a sitemap or a feed. The pages that it lists were crawled."),
    Reason.NOINDEX: Words("Asks not to be indexed", f"The page asks search engines to leave it out. {_AS_JUNK}"),
    Reason.FORM: Words("Only a form", f"It is a log-in, a basket or the like. {_AS_JUNK}"),
    Reason.SOFT_404: Words("Says “not found”", f"The site answered with its error page. {_AS_JUNK}"),
    Reason.VIEW: Words("Another view of a page", f"It sorts, filters or prints what other pages hold. {_AS_JUNK}"),
    Reason.JUNK_PATTERN: Words("Like other junk", f"Addresses of this shape gave nothing worth keeping. {_AS_JUNK}"),
    Reason.NOT_FOUND: Words("Not found", "The site has no page at this address, so a link to it is broken."),
    Reason.GONE: Words("Gone", "The site says that it has removed the page for good."),
    Reason.FORBIDDEN: Words("Access refused", "The page needs a log-in, or the site turns crawlers away."),
    Reason.RATE_LIMITED: Words("Asked to slow down", "Lower “Requests a second” in the settings, and refresh."),
    Reason.SERVER_ERROR: Words("Error on the site", f"The site’s server failed. {_AGAIN}"),
    Reason.HTTP_ERROR: Words("Unexpected answer", "The site answered with an unusual status."),
    Reason.DNS: Words("No such site", "The site’s name was not found. Check its spelling."),
    Reason.TLS: Words("No secure connection", "The site’s certificate is not valid, or it offers no HTTPS."),
    Reason.PROXY: Words("Proxy failed", f"{_OPERATOR} should check its proxy."),
    Reason.UNREACHABLE: Words("Site not reachable", f"No connection could be made. {_AGAIN}"),
    Reason.RESET: Words("Connection lost", f"The answer broke off. {_AGAIN}"),
    Reason.TIMEOUT: Words("No answer in time", f"The site was too slow. {_AGAIN}"),
    Reason.BAD_REPLY: Words("Unreadable answer", "What the site sent is not valid."),
    Reason.TOO_LARGE: Words("Too large", "The page or document is over the size limit."),
    Reason.TOO_MANY_REDIRECTS: Words("Redirects without end", "Each address leads on to another."),
    Reason.TOO_MANY_LINKS: Words("Too many links", "The page has more links than a crawl follows."),
    Reason.CONVERSION_FAILED: Words("Could not be converted", "It was fetched, but no text could be made of it."),
    Reason.CONVERSION_TIMEOUT: Words("Too slow to convert", "It was fetched, but making text of it took too long."),
    Reason.DAMAGED_DOCUMENT: Words("Damaged document", "The file cannot be read."),
    Reason.ENCRYPTED_DOCUMENT: Words("Locked document", "The file needs a password."),
    Reason.PROCESSOR_FAILED: Words("A program failed on it",
        "The program that made this crawl could not read the file."),
    Reason.NEEDS_EXTRA: Words("No reader for this file", f"{_OPERATOR} can install one."),
    Reason.NEEDS_BROWSER: Words("Needs a browser",
        "The page is empty without scripts. The server needs Chromium, and “Use a browser” must allow it."),
    Reason.RENDER_FAILED: Words("Empty in the browser", "The page’s scripts gave no content."),
    Reason.DEAD_LETTER: Words("Given up", "The machines that made this crawl failed on it several times."),
    Reason.OUTAGE: Words("Held back", "The site’s answer looks like an error, so it has replaced nothing."),
    Reason.PERMANENT_REDIRECT: Words("Permanent redirect", "The address leads on to another."),
    Reason.TEMPORARY_REDIRECT: Words("Temporary redirect", "The address leads on to another."),
    Reason.SAME_CONTENT: Words("Same as another page", "The text is saved once, under the other address."),
    Reason.PAGE_LIMIT: Words("Beyond the page limit", "Raise the limit in the settings, and refresh."),
    Reason.UNFINISHED: Words("Not fetched yet", "The crawl has not come to it."),
}

WALLS = {
    "log-in": Words("The site asks for a log-in",
        "Most addresses led to a log-in page. A crawl with a log-in is made with the crawler command."),
    "challenge": Words("The site turns crawlers away",
        "Most addresses led to a test for robots. Ask the site’s owner to let this crawler in."),
    "refusal": Words("The site refused most requests",
        "It may need a log-in, or turn crawlers away. Its owner can say which."),
}

# Why text was left out of a page, by the name of the pass.
PASSES = {
    "remove": "Your “Leave out” setting",
    "select": "Outside your “Take only” setting",
    "template": "Repeated across the site",
    "shop": "Other offers of the shop",
    "comments": "Comments",
    "posts": "Around the posts",
    "quotes": "Quoted from an earlier post",
    "extractor": "Not the main content",
    "consent": "Cookie notice",
    "invisible": "Not shown to a reader",
    "hidden": "Hidden copy or message",
    "controls": "Button or form",
    "title": "Repeats the title",
    "code": "Around a block of code",
    "maths": "Second copy of a formula",
}

DOWNLOADS = {
    "zip": Words("All files", "A Markdown file for each page, with an index."),
    "markdown": Words("One Markdown file", "All pages in the site’s order. Good for pasting into an assistant."),
    "csv": Words("Spreadsheet", "A row for each page, with its address, title and fields."),
    "jsonl": Words("JSON lines", "A line for each page, with its address, title, fields and Markdown."),
    "chunks": Words("Chunks", "A line of JSON for each section, ready for a vector store."),
    "llms-txt": Words("llms.txt", "A list of the pages, for language models."),
    "warc": Words("Web archive", "The site’s own answers, for archiving tools."),
}
# fmt: on

SCHEDULES = {"1h": "Every hour", "6h": "Every 6 hours", "1d": "Every day", "7d": "Every week", "30d": "Every 30 days"}
STAGES = {
    "waiting": "Waiting for other crawls to end",
    "starting": "Starting",
    "crawling": "Fetching pages",
    "writing": "Checking the pages and writing their files",
    "rebuilding": "Applying the settings to the saved pages",
}
DONE = {
    "saved": "The settings are saved.",
    "applied": "The setting now holds for all pages.",
    "deleted": "The crawl is deleted.",
}
_ENDINGS = {
    "complete": ("good", "Complete"),
    "page-limit": ("good", "At its page limit"),
    "still-failing": ("warn", "Some pages failed"),
    "outage": ("warn", "Held back"),
    "no-page": ("bad", "Failed"),
}
_UNITS = (("year", 365 * 86_400), ("month", 30 * 86_400), ("day", 86_400), ("hour", 3600), ("minute", 60))
_NAMES_A_COMMAND = re.compile(r"(?<![\w/=-])--[a-z]|`(?:crawler|pip) ")


def reason_words(reason: str) -> Words:
    return REASONS.get(reason) or Words(reason.replace("-", " ").capitalize())


def standing(crawl: CrawlSummary) -> tuple[str, str]:
    """A colour, and a word or two."""
    if crawl.state == "running":
        return "busy", "Running"
    if crawl.error:
        return "bad", "Failed"
    return _ENDINGS.get((crawl.status and crawl.status.ending) or "", ("warn", "Stopped"))


def every_words(every: str) -> str:
    return SCHEDULES.get(every, f"Every {every}")


def span(seconds: float) -> str:
    """Roughly. Empty below a minute."""
    return next((counted(round(seconds / size), unit) for unit, size in _UNITS if seconds >= size * 0.98), "")


def without_flags(message: str) -> str:
    """One of our one-line messages, less the advice for a terminal that follows its cause."""
    cause, *advice = message.split("; ")
    return "; ".join([cause, *(each for each in advice if not _NAMES_A_COMMAND.search(each))]).strip()


def is_about_flags(message: str) -> bool:
    return bool(_NAMES_A_COMMAND.search(without_flags(message)))


def sentence(message: str) -> str:
    """An address or a name at its start keeps its case."""
    text = re.sub(r"^--[\w-]+: ", "", without_flags(message))
    if re.match(r"[a-z]+[ ,]", text):
        text = text[0].upper() + text[1:]
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."
