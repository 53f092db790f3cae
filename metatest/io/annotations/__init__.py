"""Annotations and ontologies, from files and from other libraries' objects."""
