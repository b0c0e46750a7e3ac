"""The cache folder. Clients import this package, so it loads no numpy and no kernel."""
