"""`crawler mcp`: an MCP server on stdin and stdout."""

from sitefold.cli.arguments import Parser
from sitefold.cli.servers import add_server_flags, library_for, require_extra

_DESCRIPTION = """Let an assistant fetch pages, crawl sites and search them, over the Model Context Protocol.

The assistant's program starts this command, and speaks to it on stdin and stdout."""


def run(words: list[str]) -> int:
    parser = Parser("crawler mcp", _DESCRIPTION)
    add_server_flags(parser)
    arguments = parser.parse(words)
    require_extra("mcp")
    from sitefold.mcp.server import serve

    serve(library_for(arguments, workers=1))
    return 0
