import platform
import re
import statistics
import time
from contextlib import suppress
from pathlib import Path

import psutil

SAMPLING = {"temperature": 0.7, "top_k": 40, "top_p": 0.9}


def read_log(path):
    """(speaker, text) from lines like `[12:00] <name> text` or `Name: text`."""
    pattern = re.compile(r"(?:\[[\d:]+\] <([^>]+)>|([^\s:\[=][^:]{0,30}):) (.*\S)")
    matches = map(pattern.match, Path(path).read_text("utf-8", "replace").splitlines())
    return [(match[1] or match[2], match[3]) for match in matches if match]


def as_text(log):
    return "".join(f"{speaker}: {text}\n" for speaker, text in log)


async def milliseconds(work):
    start = time.perf_counter()
    await work
    return (time.perf_counter() - start) * 1000


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def memory_mb(pid):
    """Resident memory of a process and its children. Shared libraries count once for each."""
    process = psutil.Process(pid)
    return sum(member.memory_info().rss for member in (process, *process.children(recursive=True))) / 1e6


def processor():
    with suppress(OSError, TypeError):
        return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    return platform.processor()


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
