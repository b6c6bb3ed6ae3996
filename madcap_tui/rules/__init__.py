"""Pure functions: no disk, no network, no clock."""
