"""Pages that only a browser can read, and the mark of the tests that need one."""

import os
from importlib.util import find_spec

import pytest

from sitefold.browser.program import find_program
from support.sites import wire

needs_chromium = pytest.mark.skipif(
    not (os.environ.get("CI") or (find_spec("playwright") and find_program(None))),  # in CI, they fail instead
    reason="needs Playwright and Chromium",
)


def shell(code="", head="", body="", **headers):
    """An empty page with a mount point, `root`, and `code` as its script."""
    module = f'<script type="module">{code}</script>' if code else ""
    return wire(f'<!doctype html><title>App</title>{head}<body>{body}<div id="root"></div>{module}', **headers)


def script(code, **headers):
    return wire(code, content_type="text/javascript", **headers)
