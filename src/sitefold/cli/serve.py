"""`crawler serve`: the library over HTTP."""

import os
import re

from sitefold.cli.arguments import Parser
from sitefold.cli.servers import add_server_flags, library_for, require_extra
from sitefold.model.errors import UsageError

_DESCRIPTION = """Serve a library of crawls to people and their tools: web pages, Firecrawl's API, MCP, and schedules.

It reads the settings' variables from the environment, such as REQ_PER_SECOND and USER_AGENT."""


def run(words: list[str]) -> int:
    parser = Parser("crawler serve", _DESCRIPTION)
    add_server_flags(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=3002, help="0 takes a free one (default: 3002)")
    parser.add_argument("--token", metavar="T", help="what callers must send; needed beyond loopback [SITEFOLD_TOKEN]")
    arguments = parser.parse(words)
    variable = os.environ.pop("SITEFOLD_TOKEN", "")  # no worker or browser is to inherit it
    token = (variable if arguments.token is None else arguments.token).strip()
    if not 0 <= arguments.port <= 65_535:
        parser.error(f"--port: expected 0 to 65535, not {arguments.port}")
    if not re.fullmatch("[!-~]*", token) or (arguments.token is not None and not token):
        raise UsageError("a token is made of ASCII letters, digits and marks, with no space")
    require_extra("serve", "fastapi", "jinja2", "wsproto")
    from sitefold.web.access import is_loopback
    from sitefold.web.server import serve

    host = arguments.host.strip("[]")
    if not (token or is_loopback(host)):
        raise UsageError(f"--host {arguments.host} would let other machines call; give --token or SITEFOLD_TOKEN too")
    serve(library_for(arguments, workers=None, hides_log_ins=not token), host, arguments.port, token)
    return 0
