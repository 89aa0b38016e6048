"""The tree scorer: boosted trees that choose mentions and span edges, prune pairs and shape the metric."""
