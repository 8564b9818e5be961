"""Question and quiz files, and the checks on them."""
