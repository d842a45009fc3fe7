"""The settings that choose a page's content, as the converter takes them."""

from sitefold.model.errors import UsageError
from sitefold.model.fields import parse_field
from sitefold.model.pages import ConvertOptions
from sitefold.settings import Settings


def convert_options_for(settings: Settings) -> ConvertOptions:
    return ConvertOptions(settings.content, settings.select, settings.remove, fields=settings.field)


def check_selectors(settings: Settings, *, as_flags: bool = False) -> None:
    of_fields = [(f"field {field.name}", field.css) for field in map(parse_field, settings.field)]
    for name, selector in (("select", settings.select), ("remove", settings.remove), *of_fields):
        if selector:
            from sitefold.extract.dom import selector_problem

            if problem := selector_problem(selector):
                raise UsageError(f"{'--' * as_flags}{name}: {selector!r} is not a CSS selector: {problem}")
