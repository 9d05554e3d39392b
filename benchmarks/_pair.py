"""Measure our code beside a peer in one run."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any


def compare(
    work: str,
    peer_name: str,
    ours: Callable[[], Any],
    peer: Callable[[], Any],
    agree: Callable[[Any, Any], bool],
    goal: float,
    clock: Callable[[], float] = time.process_time,
    repeats: int = 1,
) -> None:
    """Print how many times faster ``ours`` is than ``peer``, after checking that they agree.

    The default clock counts this process's CPU time. For work on several cores pass
    ``time.perf_counter``, and keep the machine idle. A shared machine's speed drifts by a fifth,
    so a close race needs ``repeats``: the two take turns, and the median ratio counts.
    """
    # Traced apart from the timed run, which tracing would slow. It also warms up the imports.
    our_peak = peak_megabytes(ours)
    turns = []
    for _ in range(repeats):
        our_answer, our_time = timed(ours, clock)
        peer_answer, peer_time = timed(peer, clock)
        if not agree(our_answer, peer_answer):
            raise SystemExit(f"{work}: the answer differs from that of {peer_name}")
        turns.append((peer_time / our_time, our_time, peer_time))
    ratio, our_time, peer_time = sorted(turns)[(repeats - 1) // 2]
    spread = f" ({min(turns)[0]:.2f} to {max(turns)[0]:.2f})" if repeats > 1 else ""
    verdict = "met" if ratio >= goal else "MISSED"
    print(
        f"{work}: {ratio:.2f}×{spread} {peer_name} (goal {goal:g}×: {verdict});"
        f" {our_time:.3g} s against {peer_time:.3g} s; peak {our_peak:.0f} MB",
        flush=True,
    )


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> Any:
    start = clock()
    return work(), clock() - start


def peak_megabytes(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
