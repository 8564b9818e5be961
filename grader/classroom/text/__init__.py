"""A teacher's words and mathematics, as safe HTML."""
