"""Files and tables of any layout, as columns of text."""
