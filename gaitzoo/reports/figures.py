"""matplotlib figures for pages and previews."""

import base64
from io import BytesIO

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

INK = "#1f5fa8"  # the colour of every figure's main line


def figure(width: float, height: float, **margins: float) -> Figure:
    """An empty figure of this size in inches.

    Its margins are fitted to its labels, which takes longer than drawing it. So a figure whose
    labels are known gives its own, as matplotlib's `subplots_adjust` takes them.
    """
    drawn = Figure((width, height), 100, layout=None if margins else "constrained")
    if margins:
        drawn.subplots_adjust(**margins)
    return drawn


def embedded(drawn: Figure) -> str:
    """A figure as a `data:` URL, for an image's `src`."""
    buffer = BytesIO()
    FigureCanvasAgg(drawn).print_png(buffer)  # `savefig` would draw it twice
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")
