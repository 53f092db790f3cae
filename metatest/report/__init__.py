"""Text, HTML, tables and figures, made from plain tables and arrays."""
