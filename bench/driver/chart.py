"""The ratios of many rankings as an SVG chart: a line of dots for each table."""

import math
import statistics
from html import escape

from .report import Ranking, number

WIDTH, LEFT, RIGHT, TOP, LINE = 940, 345, 850, 50, 24
# Ratios beyond these are drawn at the edge.
LEAST, MOST = 1 / 16, 64
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328; dominant-baseline: middle }
.tick { text-anchor: middle; fill: #59636e } .label, .mean { text-anchor: end } .mean { font-weight: 600 }
line { stroke: #d1d9e0 } .level { stroke: #59636e } rect.mark { fill: #1f2328 }
circle { fill-opacity: .45 } .win { fill: #0969da } .loss { fill: #bc4c00 }
"""


def position(ratio: float) -> float:
    share = math.log(min(max(ratio, LEAST), MOST) / LEAST) / math.log(MOST / LEAST)
    return round(LEFT + share * (RIGHT - LEFT), 1)


def chart(rows: list[Ranking]) -> str:
    tables: dict[str, list[float]] = {}
    for row in rows:
        if row.peers:
            tables.setdefault(row.table, []).append(row.ratio)
    bottom = TOP + LINE * len(tables)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}"><style>{STYLE}</style>',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text class="tick" x="{(LEFT + RIGHT) / 2}" y="14">Times as fast as the best peer: a dot for each case</text>',
        f'<text class="mean" x="{WIDTH - 12}" y="36">mean</text>',
    ]
    for label, ratio in [("≤ 1/16", LEAST), ("1/4", 0.25), ("1", 1), ("2", 2), ("4", 4), ("16", 16), ("≥ 64", MOST)]:
        x, kind = position(ratio), "level" if ratio == 1 else "grid"
        parts.append(f'<text class="tick" x="{x}" y="36">{label}</text>')
        parts.append(f'<line class="{kind}" x1="{x}" x2="{x}" y1="{TOP - 4}" y2="{bottom}"/>')
    for line, (title, ratios) in enumerate(tables.items()):
        y, mean = TOP + LINE * line + LINE // 2, statistics.geometric_mean(ratios)
        parts.append(f'<text class="label" x="{LEFT - 14}" y="{y}">{escape(title)}</text>')
        for at, ratio in enumerate(ratios):
            kind = "win" if ratio >= 1 else "loss"
            parts.append(f'<circle class="{kind}" cx="{position(ratio)}" cy="{y + at % 5 * 2 - 4}" r="2.5"/>')
        parts.append(f'<rect class="mark" x="{position(mean) - 1}" y="{y - 9}" width="2" height="18"/>')
        parts.append(f'<text class="mean" x="{WIDTH - 12}" y="{y}">{number(mean)}×</text>')
    return "\n".join([*parts, "</svg>\n"])
