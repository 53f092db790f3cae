"""Time metatest beside each baseline: `make bench`."""
