"""Each mention's candidate antecedents."""
