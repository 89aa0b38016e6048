"""Making lang_modules/lists/."""
