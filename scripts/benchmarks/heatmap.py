"""Mailboxes over time, as an SVG picture."""

WIDTH = 720
ROW = 2
SHADES = ("#9ecae1", "#4292c6", "#08306b")


def heatmap(panels: dict[str, list[list[float]]], seconds_per_sample: float) -> str:
    """Each panel has a line for each distribution and a column for each sample, all on one scale of time."""
    longest = max(map(len, panels.values()))
    step = WIDTH / longest
    parts = []
    top = 12
    for title, samples in panels.items():
        height = ROW * len(samples[0])
        parts.append(f'<text x="10" y="{top + 12}" font-weight="bold">{title}</text>')
        top += 20
        parts.append(f'<rect x="10" y="{top}" width="{step * len(samples):.0f}" height="{height}" fill="#f0f0f0"/>')
        for level, shade in enumerate(SHADES):
            cells = "".join(f"M{10 + step * column:.1f} {top + ROW * row + ROW // 2}h{step:.1f}"
                            for column, sample in enumerate(samples) for row, share in enumerate(sample)
                            if share > 0 and min(int(share * len(SHADES)), len(SHADES) - 1) == level)
            parts.append(f'<path d="{cells}" stroke="{shade}" stroke-width="{ROW}"/>')
        top += height + 8
    for second in range(0, int(longest * seconds_per_sample), 10):
        parts.append(f'<text x="{10 + step * second / seconds_per_sample:.0f}" y="{top + 8}">{second} s</text>')
    parts.append(f'<text x="10" y="{top + 28}">One line per distribution. Grey: idle. Dark: full mailbox.</text>')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH + 20} {top + 38}" font-family="sans-serif" '
            f'font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n")
