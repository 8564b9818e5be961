"""Proofs by exact algebra."""
