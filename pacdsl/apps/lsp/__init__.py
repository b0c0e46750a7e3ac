"""The language server. It needs no kernel."""
