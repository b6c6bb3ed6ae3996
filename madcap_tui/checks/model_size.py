"""A model's size, and whether it is known to be too small for a job."""

import re

from madcap_tui.core.domain import Offer, short_name

# No model is smaller than this for each billion parameters, at the usual four bits.
_BYTES_A_BILLION = 0.5e9
# "8x7b" has eight experts. Millions need two digits, since "1m" is the length of a context.
_PARAMETERS = re.compile(r"(?:(\d{1,3})x)?(?<![\d.])(?:(\d{1,4}(?:\.\d{1,2})?)b|(\d{2,4})m)(?![a-z])")


def is_small(offer: Offer) -> bool:
    """Whether a model is under 7B, and so flags faithful rewrites as changed."""
    return _is_under(7, offer)


def is_very_small(offer: Offer) -> bool:
    """Whether a model is under 2B, and so garbles what it rewrites and writes scripts that do not run."""
    return _is_under(2, offer)


def likely_bytes(offer: Offer) -> float:
    """The size of its weights, as listed or else by its parameters. Zero if unknown."""
    return offer.size_bytes or (_billions_in_name(offer) or (offer.parameters or 0) / 1e9) * _BYTES_A_BILLION


def _billions_in_name(offer: Offer) -> float:
    sizes = [
        int(experts or 1) * (float(billions) if billions else int(millions) / 1000)
        for experts, billions, millions in _PARAMETERS.findall(short_name(offer.seat).lower())
    ]
    return max(sizes, default=0)


def _is_under(limit: int, offer: Offer) -> bool:
    """Whether it has under `limit` billion parameters, by its name or else its weights. False if unknown."""
    if named := _billions_in_name(offer):
        return named < limit
    if offer.parameters:
        # Models sold as 7B have from 6.7 billion.
        return offer.parameters / 1e9 < 0.93 * limit
    return offer.size_bytes is not None and offer.size_bytes < limit * _BYTES_A_BILLION
