"""Drawing sheets: one description, and a writer for each format."""
