"""Scoring chains against a key."""
