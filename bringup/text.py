"""Text that came from a board or a user, made safe and short enough to show."""

import codecs
from collections.abc import Iterable


def printable(text: str) -> str:
    """Spells out control characters, so that a terminal shows them and does not obey them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c == "\t" else ascii(c)[1:-1] for c in text)


def last_lines(output: bytes, count: int = 3) -> list[str]:
    """The last distinct lines of a program's output."""
    lines = (line.strip()[:300] for line in output[-8192:].decode(errors="replace").splitlines())
    return list(dict.fromkeys(filter(None, lines)))[-count:]


def decode_saved(data: bytes) -> str:
    """Decodes a file as editors save it: UTF-8 or UTF-16, with or without a BOM, or Latin-1."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def format_ranges(numbers: Iterable[int], limit: int = 6) -> str:
    """0, 1, 2, 5 becomes "0-2, 5"."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    shown = [str(first) if first == last else f"{first}-{last}" for first, last in runs[:limit]]
    return ", ".join(shown) + (", ..." if len(runs) > limit else "")


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
