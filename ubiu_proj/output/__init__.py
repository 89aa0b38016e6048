"""Showing a resolved document: in each format, rewritten, as a page, and with its reasons."""
