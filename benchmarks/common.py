"""What the benchmarks share."""

import argparse
import atexit
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
TROPELAB = [sys.executable, "-P", "-m", "tropelab"]
SERVER = os.environ.get("DATABASE_URL", "postgres://postgres@127.0.0.1/postgres")


def scratch() -> Path:
    """A folder that is also TROPELAB_HOME, so that no cache or study of the user's is touched."""
    folder = Path(tempfile.mkdtemp(prefix="tropelab-benchmark-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["TROPELAB_HOME"] = str(folder / "home")
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    return folder


def run_parts(description: str, parts: list, data: bool = False) -> None:
    """Runs the named functions, or all of them. With `data`, each is given that folder."""
    known = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="the papers' data; see docs/reproducing.md")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(known)}")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for name in arguments.parts or known:
        print(f"\n{name}")
        known[name](*([arguments.data.resolve()] if data else []))


def timed(work, repeats: int = 3):
    """The median seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def process(command: list, **options) -> tuple[float, float, str]:
    """A whole process's seconds, peak memory in GB, and standard output."""
    # A child starts with its parent's peak as its own, so a small parent stands between.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True); print(); print(time.perf_counter() - start,"
        "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)"
    )
    out = subprocess.check_output([sys.executable, "-c", launcher, *map(str, command)], **options)
    text, _, figures = out.decode().rstrip().rpartition("\n")
    seconds, memory = map(float, figures.split())
    return seconds, memory, text


def side_by_side(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"  {what}: {ours:.3g} s; {peer}: {theirs:.3g} s; {theirs / ours:.2f}×")
