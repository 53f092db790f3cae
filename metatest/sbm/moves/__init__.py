"""Compiled moves over partitions. They follow graph-tool's description length, but only propose: it does the scoring.

One set of kernels serves every level of a hierarchy. The lowest level of a `State` groups `Items`, which are the
nodes, or the groups of the level below.
"""
