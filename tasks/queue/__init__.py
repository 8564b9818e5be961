"""The Celery application, the two chords, and putting work on them."""
