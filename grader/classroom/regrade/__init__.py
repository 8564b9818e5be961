"""What a regrade means: before and after, which attempt counts, and the gradebook."""
