"""Shaded views of a model, made with no GPU or display. `sheet.draw` is the way in."""
