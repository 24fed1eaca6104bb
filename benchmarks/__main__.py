"""Prints the tables of docs/performance.md. Arguments name the tables or rows that are wanted; by default, all."""

import os
import platform
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.tables import TABLES
from simulators.verify.running.sealing import sealed


def _print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main(names):
    if unknown := set(names) - {name for key, table in TABLES.items() for name in (key, *table.rows)}:
        known = "".join(f"\n  {key}: {' '.join(table.rows)}" for key, table in TABLES.items())
        sys.exit(f"There is no table or row {', '.join(sorted(unknown))}. There are:{known}")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as home:
        for key, table in TABLES.items():
            rows = [row for name, row in table.rows.items() if not names or key in names or name in names]
            if rows:
                print()
                _print_row(*table.heading)
                print(f"{'|---' * len(table.heading)}|")
            for title, measure in rows:
                _print_row(title, *measure(Path(home)))


if __name__ == "__main__":
    # The peer is somebody else's program, so everything runs with loopback as its only network.
    if "--sealed" not in sys.argv:
        sys.exit(subprocess.call(sealed([sys.executable, "-m", "benchmarks", "--sealed", *sys.argv[1:]])))
    main(sys.argv[2:])
