"""The colours and the font that the contact sheet and the plot share."""

from pathlib import Path

# Blue and vermilion can be told apart with any colour vision.
DARK, GREY, PASSED, FAILED = "#1c2430", "#687382", "#5b9bd0", "#d2401e"


def font_file(bold: bool) -> Path:
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
