"""matplotlib figures for pages and previews."""

import base64
from io import BytesIO

from matplotlib.figure import Figure

INK = "#1f5fa8"  # the colour of every figure's main line


def figure(width: float, height: float) -> Figure:
    """An empty figure of this size in inches."""
    return Figure(figsize=(width, height), dpi=100, layout="constrained")


def embedded(drawn: Figure) -> str:
    """A figure as a `data:` URL, for an image's `src`."""
    buffer = BytesIO()
    drawn.savefig(buffer, format="png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")
