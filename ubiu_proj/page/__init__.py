"""The page for reading a resolved document."""
