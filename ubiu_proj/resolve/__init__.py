"""The stages joined into a resolver."""
