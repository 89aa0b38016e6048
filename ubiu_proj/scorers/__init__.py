"""Where mentions, pairs and span edges are scored, before the memory votes."""
