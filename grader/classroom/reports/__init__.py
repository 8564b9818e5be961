"""What a class's responses show."""
