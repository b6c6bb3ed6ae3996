"""Checks by program that a restatement keeps the figures and identifiers of the text it restates."""
