"""The eval and the lab."""
