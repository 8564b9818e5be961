"""Classes with planted mistakes, and how many of those are found."""
