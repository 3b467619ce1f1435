"""Find the runs for which a condition holds, in a history that is split over JSON Lines files, on a Dask cluster.

    python examples/run_history.py 'status == "failed" and attempt > 1' history/*.jsonl

The condition is compiled once, so a mistake in it shows before any worker starts. Its pickle goes to the workers,
and each of them evaluates it on the JSON text of a partition without parsing the runs into Python objects.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import flowexpr
from distributed import Client, LocalCluster


def matching_runs(partition: Path, condition: flowexpr.Program) -> list[str]:
    with partition.open(encoding="utf-8-sig") as lines:
        return [line.rstrip("\n") for line in lines if line.strip() and condition.test(line)]


def search(client: Client, partitions: Sequence[Path], condition: flowexpr.Program) -> list[str]:
    """The matching runs, in order. An error on a worker is raised here as the same `flowexpr.Error`."""
    found = client.map(matching_runs, partitions, condition=condition, pure=False)
    return [run for future in found for run in future.result()]


@contextmanager
def local_client() -> Iterator[Client]:
    """Two worker processes on this machine. For a real cluster, use `Client(address)` instead."""
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("condition")
    parser.add_argument("partitions", nargs="+", type=Path)
    args = parser.parse_args()
    try:
        condition = flowexpr.compile(args.condition, mode="condition")
        with local_client() as client:
            for run in search(client, args.partitions, condition):
                print(run)
    except flowexpr.Error as error:
        sys.exit(error.render())


if __name__ == "__main__":
    main()
