"""Tables as spreadsheets save them, for `read` and for batches."""
