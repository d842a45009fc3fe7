"""The library's web pages: HTML from the server, one style sheet, and a little script that nothing depends on."""
