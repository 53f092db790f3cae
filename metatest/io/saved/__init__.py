"""Saved results: their JSON form, and the output folder."""
