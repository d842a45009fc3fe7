"""The face of `crawler serve`: routes that parse a request, call `service/` or `library/`, and write the answer."""
