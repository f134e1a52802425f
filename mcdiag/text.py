"""Small pieces of wording that every layer needs."""

from collections.abc import Iterable


def printable(text: object) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], total: int | None = None, most: int = 5) -> str:
    """As in "a, b and c", or "a, b and 498 more" where there are `total` in all."""
    names = [str(item) for item in items]
    shown = names[:most]
    hidden = (len(names) if total is None else total) - len(shown)
    if hidden > 0:
        shown.append(f"{hidden:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)
