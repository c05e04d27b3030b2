"""Helpers that tests share. Importing them loads no torch."""
