"""A chart of grouped bars, as SVG."""
from pathlib import Path

COLOURS = ["#8a8f98", "#d9b310", "#1f6feb", "#79b8ff"]
LEFT, TOP, HEIGHT, BAR, GAP = 50, 50, 220, 7, 10


def draw_bars(title: str, series: dict[str, list[float]], most: float, path: Path) -> None:
    """One group for each position in the series, numbered from 1. A bar above `most` is cut off there."""
    def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'

    step = BAR * len(series) + GAP
    groups = len(next(iter(series.values())))
    width = LEFT + step * groups + GAP
    shapes = [text(LEFT, 16, title, "start")]
    for line in range(5):
        y = TOP + HEIGHT - HEIGHT * line / 4
        shapes += [f'<path d="M{LEFT} {y:.0f}H{width}" stroke="#e1e4e8"/>',
                   text(LEFT - 6, y + 4, f"{most * line / 4:g}", "end")]
    for place, (name, values) in enumerate(series.items()):
        shapes += [f'<rect x="{LEFT + 180 * place}" y="26" width="10" height="10" fill="{COLOURS[place]}"/>',
                   text(LEFT + 180 * place + 15, 35, name, "start")]
        for group, value in enumerate(values):
            tall = HEIGHT * min(value / most, 1)
            shapes.append(f'<rect x="{LEFT + GAP // 2 + step * group + BAR * place}" y="{TOP + HEIGHT - tall:.1f}" '
                          f'width="{BAR}" height="{tall:.1f}" fill="{COLOURS[place]}"/>')
    shapes += [text(LEFT + step * (group + 0.5), TOP + HEIGHT + 16, str(group + 1)) for group in range(groups)]
    path.write_text("\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{TOP + HEIGHT + 26}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        *shapes, "</svg>\n"]))
