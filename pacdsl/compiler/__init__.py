"""From a checked plan to a graph of operations. No kernel is imported here."""
