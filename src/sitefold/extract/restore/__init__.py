"""Put back what a browser shows and the parsed markup lacks.

These steps run right after parsing, so the scan for links sees what the conversion sees. Each begins with a look-up
in the parser's index of tags, and ends there on a page that does not need it.
"""
