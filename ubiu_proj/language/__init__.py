"""Language modules: loading them, and running their rules."""
