"""The neural scorer: a pretrained encoder reads the text, and a small network scores mentions and pairs from it."""
