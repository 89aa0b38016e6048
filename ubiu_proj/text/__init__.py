"""Documents, and batches of them as columns with repaired trees, phrases and speech."""
