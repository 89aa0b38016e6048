"""The learned helper: boosted trees that choose markables and span edges, prune pairs and shape the metric."""
