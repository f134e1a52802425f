"""How far a small input may grow. What is stored at its full size has no limit."""

from mcdiag.readers.request import refusal

MOST_GROWTH = 200
FREE_DECOMPRESSED_BYTES = 256 * 10**6
FREE_ARRAY_BYTES = 10**9
LONGEST_LINE = 64 * 10**6
MOST_REMARKS = 10**6  # blank lines and comments, beyond one for each row


def check_growth(
    place: object, how: str, stored: float, grown: float, free: int = FREE_ARRAY_BYTES
) -> None:
    """Refuse to turn `stored` bytes into far more. Call it before allocating."""
    if grown > max(free, MOST_GROWTH * stored):
        raise refusal(
            place,
            f"{how} would take at least {grown / 1e9:.3g} GB; the limit is {free / 1e9:g} GB or "
            f"{MOST_GROWTH} times the stored size, whichever is more",
        )
