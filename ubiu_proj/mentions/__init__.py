"""Where mentions are found: their heads first, and their spans once they are linked."""
