"""Whole books: the cast, who says what, and the tables, the network and the page that show them."""
