"""Finds and masks secrets in text, leaving the code and prose around them intact.

Every scan starts from a literal, which `re` finds many times faster than an alternation, and either consumes
what it reads or reads a bounded stretch, which keeps the time linear.
"""

from madcap_tui.checks.secrets.key_files import is_key_file
from madcap_tui.checks.secrets.masking import MaskedFile, masked, masked_file
from madcap_tui.checks.secrets.private_keys import is_private_key
from madcap_tui.checks.secrets.values import MASK

__all__ = ["MASK", "MaskedFile", "is_key_file", "is_private_key", "masked", "masked_file"]
