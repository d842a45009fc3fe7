"""Numbers and lists in messages."""

from collections.abc import Mapping


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def first_and_more(urls: list[str]) -> str:
    return urls[0] + (f" and {len(urls) - 1:,} more" if urls[1:] else "")
