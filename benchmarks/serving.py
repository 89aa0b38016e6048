"""The throughput of `ubiu serve` under eight clients, as a share of `ubiu resolve`'s on the same records.

Both are timed without their start-up. Each client sends one record, and waits for its answer before the next.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

UBIU = [sys.executable, "-m", "ubiu_proj"]
CLIENTS, CHUNK = 8, 500
Records = list[dict]
#: Gives the answers, and the seconds that they took.
Door = Callable[[str, Records], tuple[Records, float]]


def command(model: str, records: Records) -> tuple[Records, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        start = time.perf_counter()
        lines = subprocess.check_output([*UBIU, "resolve", path, "-m", model, "--chunk", str(CHUNK)])
        return list(map(json.loads, lines.splitlines())), time.perf_counter() - start


def server(model: str, records: Records) -> tuple[Records, float]:
    with subprocess.Popen([*UBIU, "serve", "-m", model, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        address, opener = process.stdout.readline().strip(), build_opener(ProxyHandler({}))

        def ask(record: dict) -> dict:
            return json.load(opener.open(f"{address}/resolve", json.dumps({**record, "chunk": CHUNK}).encode()))

        try:
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                return list(clients.map(ask, records)), time.perf_counter() - start
        finally:
            process.terminate()


def measured(door: Door, model: str, records: Records) -> tuple[Records, float, float]:
    """The answers, and the seconds on the clock and of the processor beyond those for one record."""
    times = []
    for part in (records[:1], records):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        answers, seconds = door(model, part)
        times.append((seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before))
    return answers, times[1][0] - times[0][0], times[1][1] - times[0][1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help='jsonlines with "text"')
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    lines = arguments.records.read_text("utf-8").splitlines()
    records = [{"id": number, "text": json.loads(line)["text"]} for number, line in enumerate(lines)]
    words = sum(len(record["text"].split()) for record in records)
    for model in arguments.models:
        (expected, *ours), (answers, *served) = (measured(door, model, records) for door in (command, server))
        same = sum(answer == record for answer, record in zip(answers, expected, strict=True))
        print(
            f"{model}: {len(records)} records of {words // len(records)} words, {same} answered alike; "
            f"the command {words / ours[0]:,.0f} words/s; the server {ours[0] / served[0]:.0%} of that by the clock, "
            f"{ours[1] / served[1]:.0%} by processor time"
        )


if __name__ == "__main__":
    main()
