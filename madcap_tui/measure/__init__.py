"""Measures modes on live models (`madcap eval`), and voting rules under attack (`madcap lab`)."""
