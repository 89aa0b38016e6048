"""Making what UBIU bundles: its word lists, weight tables and models. `python -m building --help` says how."""
