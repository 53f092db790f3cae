"""The evidence of docs/validation.md. A part takes the data files, and returns blocks of Markdown."""
