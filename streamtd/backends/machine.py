"""How much memory there is."""

import ctypes
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def memory_limit() -> int:
    """Bytes: the least of the machine's memory and the limits of the control groups that this process is in."""
    limits = [psutil.virtual_memory().total]
    for file in _limit_files():
        with suppress(OSError, ValueError):  # No limit reads as "max".
            limits.append(int(file.read_text()))
    return int(min(limits))


def resident_bytes() -> int:
    return int(psutil.Process().memory_info().rss)


def return_free_memory() -> None:
    """glibc keeps what is freed in the middle of its heaps, which after a large commit is most of them."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _limit_files() -> list[Path]:
    """In both versions of cgroups, from its own group up to the root, which is all that a container may see."""
    files = []
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers in ("", "memory"):
            own, name = Path(path.lstrip("/")), "memory.limit_in_bytes" if controllers else "memory.max"
            files += [_CGROUPS / controllers / group / name for group in (own, *own.parents)]
    return files
