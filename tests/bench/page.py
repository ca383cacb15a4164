"""The tables of docs/benchmarks.md, and its chart."""

import re

from lab.places import CHECKOUT

PAGE = CHECKOUT / "docs" / "benchmarks.md"
WAYS = {
    "ours": ("This collection", "#2f6fc4"),
    "bare": ("Bare restart", "#9aa5b1"),
    "recipe": ("Plain tasks", "#d98a00"),
}


def write(results: dict) -> None:
    text = PAGE.read_text()
    for name, rows in _tables(results).items():
        header, *body = ("| " + " | ".join(row) + " |" for row in rows)
        table = "\n".join([header, "|---" * len(rows[0]) + "|", *body])
        text = re.sub(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{table}\n\2", text)
    PAGE.write_text(text)
    PAGE.with_suffix(".svg").write_text(_chart(results["window"]))


def _tables(results: dict) -> dict[str, list[list[str]]]:
    window, log, sessions = results["window"], results["txnlog"], results["sessions"]
    reads = {
        "toolkit": "`TxnLogToolkit`, piped to `tail`",
        "tail": "The last 10, in process",
        "ansible": "The last 10, as a whole `ansible` command",
        "subtree": "With `subtree`, the only match at the log's start",
        "polled_last_zxid": "The last zxid, as the guard polls it",
        "writers_among_tenants": "The sessions that wrote to a subtree",
    }
    return {
        "window": [
            ["Case", *(title for title, _ in WAYS.values()), "Against bare", "Against plain tasks"],
            *(
                [
                    case,
                    *(_shown(ways, way, "window") for way in WAYS),
                    *(_ratio(ways, way) for way in ("bare", "recipe")),
                ]
                for case, ways in window.items()
            ),
        ],
        "broker": [
            ["Case", *(title for title, _ in WAYS.values())],
            *([case, *(_shown(ways, way, "broker") for way in WAYS)] for case, ways in window.items()),
        ],
        "profile": [
            ["Case", "Severed after", "READY after", "Loading the tree", "The leader's snapshot"],
            *(
                [case, *(_shown(ways, "ours", step) for step in ("severed", "ready", "load", "snapshot"))]
                for case, ways in window.items()
            ),
        ],
        "sessions": [
            ["Sessions", "Expired", "Ephemerals left", "Test watches that fired", "Slowest reconnect, s"],
            [str(sessions[key]) for key in ("sessions", "expired", "ephemerals", "watches_fired", "slowest_s")],
        ],
        "comparison": [
            ["Subtree", "`zxid_check`", "Bare walk", "Ours over bare"],
            *(
                [
                    size,
                    _spread(each["ours"]),
                    _spread(each["bare"]),
                    f"{each['ours']['median_s'] / each['bare']['median_s']:.2f}",
                ]
                for size, each in results["comparison"].items()
            ),
        ],
        "commands": [["Command", "Seconds"], *([name, _spread(each)] for name, each in results["commands"].items())],
        "txnlog": [
            ["Read", "Seconds", "Against the toolkit"],
            *(
                [title, _spread(log[key]), f"{log['toolkit']['median_s'] / log[key]['median_s']:,.0f}x"]
                for key, title in reads.items()
            ),
            [
                "The last 10, in turn with a log ten times the size",
                f"{log['tail_in_turn_s']:.2g} and {log['tail_tenfold_s']:.2g}",
                "",
            ],
            ["Peak private memory of an interpreter that reads", f"{log['private_mb']:.1f} MB", ""],
        ],
    }


def _spread(figure: dict) -> str:
    median, least, most = (f"{figure[key]:.3g}" for key in ("median_s", "min_s", "max_s"))
    return f"{median} ({least} to {most})" if figure["runs"] > 1 else median


def _shown(ways: dict, way: str, figure: str) -> str:
    return _spread(ways[way][figure]) if way in ways else ""


def _ratio(ways: dict, way: str) -> str:
    return f"{ways[way]['window']['median_s'] / ways['ours']['window']['median_s']:.1f}x" if way in ways else ""


def _chart(window: dict) -> str:
    longest = max(way["window"]["median_s"] for ways in window.values() for way in ways.values())
    shapes, y = [], 34
    for index, (title, colour) in enumerate(WAYS.values()):
        x = 200 + 150 * index
        shapes.append(
            f'<rect x="{x}" y="8" width="12" height="12" fill="{colour}"/><text x="{x + 17}" y="19">{title}</text>'
        )
    for case, ways in window.items():
        shapes.append(f'<text x="8" y="{y + 12}">{case}</text>')
        for way in filter(ways.__contains__, WAYS):
            seconds = ways[way]["window"]["median_s"]
            width = round(460 * seconds / longest)
            shapes.append(f'<rect x="200" y="{y}" width="{width}" height="14" fill="{WAYS[way][1]}"/>')
            shapes.append(f'<text x="{206 + width}" y="{y + 12}">{seconds:.1f} s</text>')
            y += 17
        y += 12
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{y}" font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>", ""])
