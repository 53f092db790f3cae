"""Shuffles, entropies and agreement: arrays in, arrays out."""
