"""What users call: the command line, servers and editor support."""
