"""The HTTP service. It does no mathematics: every request goes through the queue."""
