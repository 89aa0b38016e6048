"""The parts of build_word_lists.py."""
