"""What the fuzz tests of several packages share."""

from hypothesis import settings
from hypothesis import strategies as st

from madcap_tui.checks.families import Families

seeded = settings(derandomize=True, deadline=None, max_examples=60)
NO_FAMILIES = Families({}, {})
ODD = ["\n", "\r\n", " ", "\t", "\0", "\u2028", "٣", "²", "İ", "9" * 5000, "1e999", "-", "x"]
names = st.sampled_from("abc")


def built_from(listing):
    pieces = [piece.replace("·", " ") for piece in listing.split()]
    return st.lists(st.sampled_from(pieces + ODD), max_size=30).map("".join)
