"""Joining ids: an annotation to a network, or to another annotation."""
