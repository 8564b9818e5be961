"""A quiz on paper."""
