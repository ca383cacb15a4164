"""The tables of docs/benchmarks.md, and its chart."""

import re
from collections.abc import Iterator

from lab.places import CHECKOUT

Rows = Iterator[list[str]]

PAGE = CHECKOUT / "docs" / "benchmarks.md"
WAYS = {
    "ours": ("This collection", "#2f6fc4"),
    "released": ("Release 0.1.0", "#5aa469"),
    "bare": ("Bare restart", "#9aa5b1"),
    "recipe": ("Plain tasks", "#d98a00"),
}


def write(results: dict) -> None:
    text = PAGE.read_text()
    for name, (part, rows_of) in TABLES.items():
        if part in results:
            header, *body = rows_of(results[part])
            lines = ("| " + " | ".join(row) + " |\n" for row in [header, ["---"] * len(header), *body])
            text = re.sub(rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)", rf"\g<1>{''.join(lines)}\2", text)
    PAGE.write_text(text)
    if "window" in results:
        PAGE.with_suffix(".svg").write_text(_chart(results["window"]))


def _window(cases: dict) -> Rows:
    run = [way for way in WAYS if any(way in ways for ways in cases.values())]
    yield ["Case", *(WAYS[way][0] for way in run), "Bare over ours"]
    for case, ways in cases.items():
        ratio = ways["bare"]["window"]["median_s"] / ways["ours"]["window"]["median_s"]
        yield [case, *(_shown(ways, way, "window") for way in run), f"{ratio:.1f}x"]


def _broker(cases: dict) -> Rows:
    yield ["Case", "Moving to a holder", *(title for title, _ in WAYS.values())]
    for case, ways in cases.items():
        yield [case, _shown(ways, "ours", "move"), *(_shown(ways, way, "broker") for way in WAYS)]


def _profile(cases: dict) -> Rows:
    yield ["Case", "Only the holder serves", "Loading the tree", "The gate", "The leader's snapshot"]
    for case, ways in cases.items():
        yield [case, *(_shown(ways, "ours", step) for step in ("standby", "load", "ready", "snapshot"))]


def _distance(ways: dict) -> Rows:
    yield ["", "Runs", "Window", "A broker's gap", "The gate"]
    for way, seen in ways.items():
        yield [way, str(seen["window"]["runs"]), *(_spread(seen[name]) for name in ("window", "broker", "ready"))]


def _sessions(seen: dict) -> Rows:
    yield ["Sessions", "Expired", "Ephemerals left", "Test watches that fired", "Slowest reconnect"]
    yield [str(seen[key]) for key in ("sessions", "expired", "ephemerals", "watches_fired", "slowest_s")]


def _comparison(cases: dict) -> Rows:
    yield ["Kafka's subtree", "`zxid_check`", "Its peak memory", "Bare walk", "Bare over ours"]
    for case, each in cases.items():
        ratio = each["bare"]["median_s"] / each["ours"]["median_s"]
        yield [case, _spread(each["ours"]), f"{each['peak_mb']} MB", _spread(each["bare"]), f"{ratio:.1f}x"]


def _requests(cases: dict) -> Rows:
    yield ["Kafka's subtree", "The first comparison", "A later one", "`verify`"]
    for case, each in cases.items():
        yield [case, *(f"{seen['all']:,} ({seen['leader']})" for seen in each["requests"].values())]


def _neighbours(cases: dict) -> Rows:
    clients = {"tenant": "A tenant of the source, during a comparison", "kafka": "A client of the dest, during cleanup"}
    yield ["Whose latency", "Kafka's subtree", "Without us", "With us"]
    for key, title in clients.items():
        for case, seen in ((case, each[key]) for case, each in cases.items() if key in each):
            yield [title, case, f"{seen['without_ms']} ms", f"{seen['with_ms']} ms"]


def _migration(cases: dict) -> Rows:
    tags = list(next(iter(cases.values()))["seconds"])
    yield ["Kafka's subtree", *(f"`{tag}`" for tag in tags), "All", "Requests to the source (its leader)"]
    for case, each in cases.items():
        seconds, seen = [each["seconds"][tag] for tag in tags], each["requests"]
        yield [case, *map(str, seconds), f"{sum(seconds):.1f}", f"{seen['all']:,} ({seen['leader']:,})"]


def _planner(cases: dict) -> Rows:
    yield ["Cluster", "Partitions", "Batches", "Seconds"]
    for case, each in cases.items():
        yield [case, f"{each['partitions']:,}", str(each["batches"]), _spread(each["seconds"])]


def _commands(commands: dict) -> Rows:
    yield ["Command", "Seconds"]
    yield from ([name, _spread(each)] for name, each in commands.items())


def _txnlog(log: dict) -> Rows:
    reads = {
        "toolkit": "`TxnLogToolkit`, piped to `tail`",
        "tail": "The last 10, in process",
        "ansible": "The last 10, as a whole `ansible` command",
        "subtree": "With `subtree`, the only match at the log's start",
        "polled_last_zxid": "The last zxid, as the guard polls it",
        "writers_among_tenants": "The sessions that wrote to a subtree",
    }
    yield ["Read", "Seconds", "Times as fast as the toolkit"]
    for key, title in reads.items():
        yield [title, _spread(log[key]), f"{log['toolkit']['median_s'] / log[key]['median_s']:,.0f}"]
    in_turn = f"{log['tail_in_turn_s']:.2g} and {log['tail_tenfold_s']:.2g}"
    yield ["The last 10, in turn with those of a log ten times the size", in_turn, ""]
    yield ["Peak private memory of an interpreter that reads", f"{log['private_mb']:.1f} MB", ""]


# By the name of its place in the page: the part that it shows, and its rows.
TABLES = {
    "window": ("window", _window),
    "broker": ("window", _broker),
    "profile": ("window", _profile),
    "long_log": ("long_log", _window),
    "distance": ("distance", _distance),
    "sessions": ("sessions", _sessions),
    "comparison": ("comparison", _comparison),
    "requests": ("comparison", _requests),
    "neighbours": ("comparison", _neighbours),
    "migration": ("migration", _migration),
    "planner": ("planner", _planner),
    "commands": ("commands", _commands),
    "txnlog": ("txnlog", _txnlog),
}


def _spread(figure: dict) -> str:
    median, least, most = (f"{figure[key]:.3g}" for key in ("median_s", "min_s", "max_s"))
    return f"{median} ({least} to {most})" if figure["runs"] > 1 else median


def _shown(ways: dict, way: str, figure: str) -> str:
    return _spread(ways[way][figure]) if figure in ways.get(way, ()) else ""


def _chart(window: dict) -> str:
    longest = max(way["window"]["median_s"] for ways in window.values() for way in ways.values())
    shapes, y = [], 34
    for index, (title, colour) in enumerate(WAYS.values()):
        x = 200 + 125 * index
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
