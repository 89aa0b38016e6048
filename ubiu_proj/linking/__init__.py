"""Where votes become links, and links entities."""
