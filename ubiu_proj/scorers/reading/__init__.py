"""Scoring with the reader."""
