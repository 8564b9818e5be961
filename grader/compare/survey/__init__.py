"""The search of a whole domain for a difference."""
