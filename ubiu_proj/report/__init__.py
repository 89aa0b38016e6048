"""Showing results: in a terminal, as a page, and with their reasons."""
