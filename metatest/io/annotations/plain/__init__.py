"""Annotations in no database's format. Their layout is settled by evidence: above all, by what matches the network."""
