"""From plain text to parsed documents."""
