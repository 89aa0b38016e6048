"""Making annotated data for a language that has none: translate, resolve the English, and project the chains back."""
