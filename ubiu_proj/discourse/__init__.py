"""What only the whole document shows: which names are one character, who speaks, and who I and you are."""
