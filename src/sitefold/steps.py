"""Work that pauses between its steps, so that several pages can take each step together.

The code that converts a page does not fit in a core's cache, but one step of it does.
"""

from collections.abc import Generator, Iterable
from itertools import zip_longest
from typing import TypeVar

Result = TypeVar("Result")
Steps = Generator[None, None, Result]


def alone(steps: Steps[Result]) -> Result:
    return together([steps])[0]


def together(works: Iterable[Steps[Result]]) -> list[Result]:
    results: dict[int, Result] = {}

    def keeping_result(index: int, steps: Steps[Result]) -> Steps[None]:
        results[index] = yield from steps

    for _ in zip_longest(*[keeping_result(*work) for work in enumerate(works)]):
        pass
    return [results[index] for index in range(len(results))]
