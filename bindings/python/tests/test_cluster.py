"""Programs and errors cross to other processes and back."""

import json
from pathlib import Path

import flowexpr
import pytest
from run_history import local_client, matching_runs, search


def test_a_cluster_finds_what_one_process_finds(tmp_path: Path) -> None:
    runs = [{"id": number, "status": ["ok", "failed"][number % 3 == 0], "tps": number % 17} for number in range(2000)]
    partitions = [tmp_path / f"{part}.jsonl" for part in range(4)]
    for part, partition in enumerate(partitions):
        partition.write_text("".join(json.dumps(run) + "\n" for run in runs[500 * part : 500 * (part + 1)]))
    condition = flowexpr.compile('status == "failed" and tps > 11', mode="condition")

    with local_client() as client:
        found = search(client, partitions, condition)
        with pytest.raises(flowexpr.MissingError) as raised:
            search(client, partitions, flowexpr.compile("{a: tps}[status] > 1", origin="query"))

    assert found == [run for partition in partitions for run in matching_runs(partition, condition)]
    assert list(map(json.loads, found)) == [
        run for run in runs if run["status"] == "failed" and run["tps"] in range(12, 17)
    ]
    assert raised.value.origin == flowexpr.Origin("query")
