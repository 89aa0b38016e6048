"""The settings of the one pipeline, and reading them from TOML."""
