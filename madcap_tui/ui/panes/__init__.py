"""The panes of a run. Each draws part of a RunState and touches neither disk nor network."""
