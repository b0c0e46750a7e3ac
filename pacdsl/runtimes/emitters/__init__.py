"""A plan in other forms: a script, its graph of operations, a diagram of its steps."""
