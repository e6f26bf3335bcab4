"""Draws the README's chart from saved figures: speed over Bend's own build, for each program."""

import argparse
import sys
from html import escape
from math import log2
from pathlib import Path

import figures
from figures import Figure

SERIES = {
    "original": ("Bend", "#9aa4b2"),
    "twin": ("C twin", "#e0a030"),
    "optimized": ("Bend + bendopt", "#2f7de1"),
}
WIDTH, LEFT, RIGHT, TOP = 720, 110, 60, 64
BAR, GAP = 14, 12


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}"{attributes}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def speeds(figure: Figure) -> dict[str, float]:
    seconds = figure.seconds
    return {label: seconds["original"] / seconds[label] for label in SERIES if label in seconds}


def length(speed: float) -> float:
    """Logarithmic, as speeds differ a hundredfold. Bend's own bar has length 1."""
    return max(1 + log2(speed), 0)


def heading(compiler: str) -> list[str]:
    title = f"Speed over Bend's own build (one thread, {compiler}; logarithmic)"
    shapes = [text(16, 24, title, ' font-size="14" font-weight="bold"')]
    for index, (name, colour) in enumerate(SERIES.values()):
        x = LEFT + 100 * index
        shapes += [box(x, 37, 11, 11, colour), text(x + 16, 47, name)]
    return shapes


def draw(charted: list[Figure]) -> str:
    fastest = max(max(speeds(figure).values()) for figure in charted)
    scale = (WIDTH - LEFT - RIGHT) / length(fastest)
    shapes = heading(charted[0].compiler)
    y = TOP
    for figure in charted:
        bars = speeds(figure)
        middle = y + len(bars) * BAR / 2 + 3
        shapes.append(text(LEFT - 10, middle, figure.name.split()[0], ' text-anchor="end"'))
        for label, speed in bars.items():
            width = length(speed) * scale
            shapes.append(box(LEFT, y, width, BAR - 2, SERIES[label][1]))
            shapes.append(text(LEFT + width + 5, y + BAR - 4, f"{speed:.1f}×"))
            y += BAR
        y += GAP
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
        'font-family="sans-serif" font-size="12" fill="#1f2328">'
    )
    return "\n".join([opening, box(0, 0, WIDTH, y, "#ffffff"), *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path)
    parser.add_argument("svg", type=Path)
    parser.add_argument("--compiler", help="its label; default: the last one measured")
    options = parser.parse_args()
    if not options.figures.exists():
        sys.exit(f"chart: no {options.figures}: run `make bench RECORD=yes`")
    charted = [figure for figure in figures.load(options.figures) if figure.charted]
    compiler = options.compiler or (charted[-1].compiler if charted else "any compiler")
    charted = [figure for figure in charted if figure.compiler == compiler]
    if not charted:
        sys.exit(f"chart: {options.figures} has nothing to draw for {compiler}")
    options.svg.write_text(draw(charted))


if __name__ == "__main__":
    main()
