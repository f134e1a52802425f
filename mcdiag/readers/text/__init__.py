"""Delimited text, however it was saved. Every text format reads through here."""
