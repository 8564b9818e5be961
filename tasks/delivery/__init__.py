"""Telling an LMS of a result: signed webhooks and LTI scores."""
