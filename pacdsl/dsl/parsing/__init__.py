"""The parts of `parser.py`: text to tokens, tokens to lines, lines to trees, and what to say when that fails."""
