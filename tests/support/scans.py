"""The scan of one page."""

from sitefold.extract.scan import scan_in_passes


def scan_page(facts, options, *, rendered):
    passes = scan_in_passes(facts, options, rendered=rendered)
    try:
        while True:
            next(passes)
    except StopIteration as end:
        return end.value
