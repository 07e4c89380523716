"""Numbers as text."""

FIGURES = 3


def in_figures(number: float, sign: str = "") -> str:
    """A number of any size to three significant figures, or whole if it has more digits.

    With a `sign` of "+", a positive number shows one.
    """
    is_long = abs(number) >= 10 ** (FIGURES - 1) - 0.05
    return f"{number:{sign}.0f}" if is_long else f"{number:{sign}#.{FIGURES}g}"
