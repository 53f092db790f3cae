"""What is counted in reading tables and networks."""

PHRASES: dict[str, str] = {}
