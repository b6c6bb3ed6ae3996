"""Counting votes: the rules, members' track records, and equal answers. No I/O."""
