"""What the benchmarks share about the processes that they start."""

import os
from pathlib import Path


def processor_seconds(pid: str) -> float:
    """Of a process and all its descendants, dead or alive."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0.0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))
