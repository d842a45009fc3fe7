"""The settings that a caller may choose. None names a file, a program or a proxy, and none lowers a guard."""

from collections.abc import Mapping

from sitefold.model.errors import UsageError
from sitefold.pipeline.options import check_selectors
from sitefold.policy.rate import AUTO_MAX
from sitefold.settings import BY_NAME, Settings, read_choices, values
from sitefold.settings.choices import Values
from sitefold.settings.headers import is_secret

OF_ONE_RUN = ("fresh", "prune", "accept_changes", "quick", "defaults")
KEPT_SETTINGS = tuple(
    name
    for name, option in BY_NAME.items()
    if (option.kept == "always" and option.read not in (values.path, values.proxy)) or name == "max_pages"
)
_AT_MOST_THE_SERVICES = ("concurrency", "max_size")


def check_settings(given: Mapping[str, object], service: Settings, *, of_a_run: bool = True) -> Values:
    """Return them as they are stored. Null clears a setting. Raises UsageError, whose message begins with the name."""
    for name in given:
        if name not in KEPT_SETTINGS and not (of_a_run and name in OF_ONE_RUN and name in BY_NAME):
            cause = "a caller cannot choose it" if name in BY_NAME else "there is no such setting"
            raise UsageError(f"{name:.100}: {cause}")
    stored = {name: "" if value is None and name in KEPT_SETTINGS else value for name, value in given.items()}
    choices = read_choices(stored, {})
    check_selectors(settings := choices.settings())
    if "rate" in choices.given and top_rate(settings) > top_rate(service):
        raise UsageError(f"rate: this service sends a host at most {top_rate(service):g} requests a second")
    for name in _AT_MOST_THE_SERVICES:
        if choices.given.get(name, 0) > getattr(service, name):
            raise UsageError(f"{name}: this service allows at most {getattr(service, name)}")
    if any(header.lower().replace(" ", "").startswith("host:") for header in settings.header):
        raise UsageError("header: Host would name another site than the URL does")
    return stored | ({"header": settings.header} if settings.header else {})


def top_rate(settings: Settings) -> float:
    return AUTO_MAX if settings.rate is None else settings.rate or float("inf")


def secret_headers(settings: Values) -> tuple[str, ...]:
    return tuple(filter(is_secret, settings.get("header", ())))
