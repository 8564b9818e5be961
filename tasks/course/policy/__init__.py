"""The rules of a course, as pure functions over frozen values. Nothing here knows of SQL."""
