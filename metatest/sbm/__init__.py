"""Description lengths and searches. Nothing outside this package imports graph-tool."""
