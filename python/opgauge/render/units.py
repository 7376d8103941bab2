"""Figures as people read them."""


def duration(seconds: float) -> str:
    for size, name in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if abs(seconds) >= 0.9995 * size:
            return f"{float(f'{seconds / size:.3g}'):g} {name}"
    return f"{seconds * 1e9:.3g} ns" if seconds else "0"


def number(value: float) -> str:
    for size, name in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= 0.9995 * size:
            return f"{value / size:.3g}{name}"
    return f"{value:.3g}"


FORMATS = {
    "seconds": duration,
    "number": number,
    "ratio": "{:.4g}×".format,
    "share": "{:.0%}".format,
}
