"""Figures as people read them."""


def number(value: float) -> str:
    """To two digits, which is all that a profile is good for, and never with an exponent."""
    rounded = float(f"{value:.2g}")
    if 0 < rounded < 0.0001:
        return f"{rounded:.12f}".rstrip("0").rstrip(".")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"
