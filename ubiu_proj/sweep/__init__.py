"""Trying a grid of settings on several corpora."""
