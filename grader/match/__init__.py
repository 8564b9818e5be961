"""Ways of matching that need the whole array at once."""
