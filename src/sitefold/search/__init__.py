"""Search a folder's pages by their words, with no network."""
