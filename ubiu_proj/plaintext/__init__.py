"""Plain text: parsing it with spaCy, restoring what it leaves out, and writing it back."""
