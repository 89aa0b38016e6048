"""What a model holds, its file, and the bundled models."""
