"""Finding markables: their heads first, and their spans once they are linked."""
