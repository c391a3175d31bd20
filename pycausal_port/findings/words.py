"""Lists in sentences."""

from collections.abc import Iterable


def joined(items: Iterable[object], most: int = 8, word: str = "and") -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
