"""pacdsl: the right solid, or an error that says what to change."""
