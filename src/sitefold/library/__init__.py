"""All that a user can do with a folder, with many, or with one page. The faces only translate.

Each module loads the engine, the parsers or the search only when it needs them: start-up is part of every command.
"""
