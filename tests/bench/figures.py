"""Measurements, as the benchmarks report them."""

import os
import statistics
import time
from collections.abc import Callable, Iterable

RUNS = int(os.environ.get("RUNS", "3"))


def spread(seconds: Iterable[float]) -> dict[str, float]:
    values = list(seconds)
    summary = {"median_s": statistics.median(values), "min_s": min(values), "max_s": max(values)}
    return {name: float(f"{value:.4g}") for name, value in summary.items()} | {"runs": len(values)}


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def timed(action: Callable[[], object], runs: int) -> dict[str, float]:
    return spread(seconds_of(action) for _ in range(runs))
