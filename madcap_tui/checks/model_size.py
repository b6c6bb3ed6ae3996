"""Whether a model is known to be too small to compare meanings."""

import re

from madcap_tui.core.domain import Offer, short_name

FEWEST_BILLIONS = 7
# No model of seven billion parameters is smaller than this at the usual four bits.
_FEWEST_BYTES = 3.5e9
# "8x7b" has eight experts. Millions need two digits, since "1m" is the length of a context.
_PARAMETERS = re.compile(r"(?:(\d{1,3})x)?(?<![\d.])(?:(\d{1,4}(?:\.\d{1,2})?)b|(\d{2,4})m)(?![a-z])")


def is_small(offer: Offer) -> bool:
    """Whether a model is under 7B, by its name or else its weights. One of unknown size is not small."""
    sizes = [
        int(experts or 1) * (float(billions) if billions else int(millions) / 1000)
        for experts, billions, millions in _PARAMETERS.findall(short_name(offer.seat).lower())
    ]
    if sizes:
        return max(sizes) < FEWEST_BILLIONS
    if offer.parameters:
        # Models sold as 7B have from 6.7 billion.
        return round(offer.parameters / 1e9) < FEWEST_BILLIONS
    return offer.size_bytes is not None and offer.size_bytes < _FEWEST_BYTES
