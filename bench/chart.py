"""Draws time against size, on logarithmic axes, as SVG."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 420, 70, 30, 40, 45
PEER_COLOURS = ("#999999", "#e69f00", "#cc79a7", "#d55e00", "#000000")
OWN_COLOURS = ("#0072b2", "#56b4e9", "#009e73")


def size_label(size: int) -> str:
    power = min(2, (size.bit_length() - 1) // 10)
    return f"{size >> 10 * power} {('B', 'KiB', 'MiB')[power]}"


def time_label(decade: int) -> str:
    return f"{10 ** (decade % 3)} {('ns', 'µs', 'ms', 's')[decade // 3 + 1]}"


def svg(title: str, microseconds: dict[str, dict[int, float]]) -> str:
    sizes = sorted(next(iter(microseconds.values())))
    times = [time for line in microseconds.values() for time in line.values()]
    low, high = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times)))

    def x(size: int) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])

    def y(time: float) -> float:
        return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * (math.log10(time) - low) / (high - low)

    def text(left: float, top: float, words: str, anchor: str) -> str:
        return f'<text x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}">{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(LEFT, 24, f"{title}: time for a call", "start")]
    for decade in range(low, high + 1):
        parts.append(f'<path d="M{LEFT} {y(10**decade):.0f}H{WIDTH - RIGHT}" stroke="#e4e4e4"/>')
        parts.append(text(LEFT - 8, y(10**decade) + 4, time_label(decade), "end"))
    parts += [text(x(size), HEIGHT - BOTTOM + 22, size_label(size), "middle") for size in sizes]
    peers, own = iter(PEER_COLOURS), iter(OWN_COLOURS)
    for row, (name, line) in enumerate(microseconds.items()):
        style = (
            f'stroke="{next(own)}"' if name.startswith("ringway") else f'stroke="{next(peers)}" stroke-dasharray="5 3"'
        )
        points = " ".join(f"{x(size):.0f},{y(line[size]):.0f}" for size in sizes)
        top = TOP + 18 * row + 16
        parts.append(f'<path d="M{points} M{LEFT + 12} {top}h28" fill="none" stroke-width="2" {style}/>')
        parts.append(text(LEFT + 48, top + 4, name, "start"))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])
