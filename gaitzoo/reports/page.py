"""Self-contained HTML pages. All text is escaped, and figures are embedded."""

import base64
from io import BytesIO
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from gaitzoo.reports.wording import percent

INK = "#1f5fa8"


def render(template: str, **values: Any) -> str:
    pages = Environment(
        loader=PackageLoader("gaitzoo.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    pages.filters["percent"] = percent
    return pages.get_template(template).render(**values)


def figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), dpi=100, layout="constrained")


def embedded(drawn: Figure) -> str:
    """A figure as an address that holds it."""
    buffer = BytesIO()
    drawn.savefig(buffer, format="png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")
