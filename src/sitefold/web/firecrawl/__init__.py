"""Firecrawl's API, versions 1 and 2, so that its clients work unchanged."""
