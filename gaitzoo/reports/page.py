"""Self-contained HTML pages. All text is escaped, and figures are embedded."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gaitzoo.core.numbers import in_figures
from gaitzoo.reports.wording import in_brief, percent


def render(template: str, **values: Any) -> str:
    """Fill in a template. The page's generator tag names gaitzoo and the template."""
    pages = Environment(
        loader=PackageLoader("gaitzoo.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    pages.filters |= {"percent": percent, "in_figures": in_figures, "in_brief": in_brief}
    return pages.get_template(template).render(kind=Path(template).stem, **values)
