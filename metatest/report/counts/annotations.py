"""What is counted in reading and matching annotations."""

PHRASES: dict[str, str] = {}
