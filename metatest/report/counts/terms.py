"""What is counted in the analyses of single terms and nodes."""

PHRASES: dict[str, str] = {}
