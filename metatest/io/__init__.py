"""Readers for files and in-memory objects, and identifier matching."""
