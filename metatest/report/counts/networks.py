"""What is counted in reading tables and networks."""

PHRASES = {
    "unreadable_characters_replaced": "[character|characters] outside the file's encoding replaced",
    "merged_cells_filled": "merged [cell|cells] given the value above",
    "title_lines_skipped": "[line|lines] above the table skipped",
    "comment_lines_skipped": "comment [line|lines] skipped",
    "repeated_headers_skipped": "repeated header [row|rows] skipped",
    "malformed_rows_skipped": "malformed [row|rows] skipped",
}
