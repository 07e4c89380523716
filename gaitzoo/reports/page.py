"""Self-contained HTML pages. All text is escaped, and figures are embedded."""

import base64
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from gaitzoo.core.files import check_replaceable
from gaitzoo.reports.wording import percent

INK = "#1f5fa8"  # the colour of every figure's main line

# A page of predictions has one of these within its first characters. The second is how
# version 0.1, which wrote no generator tag, began such a page.
_PREDICTION_MARKS = (
    '<meta name="generator" content="gaitzoo prediction">',
    """content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">\n"""
    "<title>Predictions of ",
)
_HEAD_LENGTH = 512


def render(template: str, **values: Any) -> str:
    """Fill in a template. The page's generator tag names gaitzoo and the template."""
    pages = Environment(
        loader=PackageLoader("gaitzoo.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    pages.filters["percent"] = percent
    return pages.get_template(template).render(kind=Path(template).stem, **values)


def check_report_path(path: Path) -> None:
    """Refuse a name for a page of predictions if any other kind of file has it.

    Raises:
        GaitzooError: If writing there would destroy something.
    """
    check_replaceable(path, _is_prediction_page, "report")


def _is_prediction_page(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        head = file.read(_HEAD_LENGTH)
    return head.startswith("<!doctype html>") and any(mark in head for mark in _PREDICTION_MARKS)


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
