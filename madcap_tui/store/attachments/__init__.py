"""Reads files, folders and pipes into exhibits, with a receipt."""
