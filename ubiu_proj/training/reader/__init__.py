"""Training the reader with PyTorch."""
