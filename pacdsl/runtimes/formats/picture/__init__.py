"""Shaded views of a model, made with no GPU or display. `sheet.render` is the way in."""
