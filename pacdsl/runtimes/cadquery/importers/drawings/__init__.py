"""Reading DXF and SVG files as strokes, and finding what the strokes enclose."""
