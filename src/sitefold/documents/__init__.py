"""Processors: a document of some MIME type in, a result out. Those that return a page also serve `--documents`."""
