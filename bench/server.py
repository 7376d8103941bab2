#!/usr/bin/env python3
"""Whether the server answers many clients without an error, and keeps its jobs through kill -9."""

import argparse
import http.client
import os
import random
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles

from client import Client
from runs import PROGRAM, ROOT, print_header, print_row

ORDER = {"operators": ["add"], "shapes": ["64"], "impls": ["native"], "max_time_s": 0.01}
PROFILE = (ROOT / "examples/profile.json").read_bytes()


def start() -> Client:
    words = [str(PROGRAM), "serve", "--port=0", "--max-queue=100000"]
    return Client(subprocess.Popen(words, stderr=subprocess.PIPE, text=True))


def submit(server: Client, chance: random.Random) -> str:
    if chance.random() < 0.5:
        return server.submit("/api/compare", ORDER)
    return server.submit("/api/analyze?name=profile.json", PROFILE)


def crowd(clients: int, seconds: float) -> None:
    server = start()
    job = server.submit("/api/compare", ORDER)
    server.wait_for(job)
    paths = ["/", "/api/catalog", "/api/jobs", "/api/history?op=add", "/api/runs/1"]
    paths += [f"/api/jobs/{job}", f"/api/jobs/{job}/result?format=html"]
    deadline = time.monotonic() + seconds

    def visit(seed: int) -> list[float]:
        """An error counts as a negative time."""
        chance, times = random.Random(seed), []
        while (begun := time.monotonic()) < deadline:
            try:
                submit(server, chance) if chance.random() < 0.002 else server.get(
                    chance.choice(paths)
                )
                times.append(time.monotonic() - begun)
            except (OSError, RuntimeError, http.client.HTTPException):
                times.append(-1)
        return times

    with ThreadPoolExecutor(clients) as pool:
        times = [one for some in pool.map(visit, range(clients)) for one in some]
    server.kill()
    cuts = quantiles(times, n=100)
    print_header(["clients", "requests", "errors", "median", "99th percentile"])
    print_row(
        [clients, len(times), times.count(-1), *(f"{cuts[i] * 1e3:.0f} ms" for i in (49, 98))]
    )


def kills(count: int) -> None:
    chance, accepted = random.Random(0), list[str]()
    for _ in range(count):
        server = start()
        killer = threading.Timer(chance.uniform(0.02, 0.4), server.process.kill)
        killer.start()
        try:
            while True:
                accepted.append(submit(server, chance))
                time.sleep(chance.uniform(0, 0.05))
        except (OSError, http.client.HTTPException):
            killer.join()
            server.kill()
    server = start()
    known = [job for job in accepted if server.send("GET", f"/api/jobs/{job}")[0] == 200]
    done = sum(server.wait_for(job)["state"] == "done" for job in known)
    server.kill()
    print_header(["kills", "jobs accepted", "finished"])
    print_row([count, len(accepted), done])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--kills", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["OPGAUGE_HISTORY_DIR"] = f"{folder}/crowd"
        crowd(options.clients, options.seconds)
        os.environ["OPGAUGE_HISTORY_DIR"] = f"{folder}/kills"
        kills(options.kills)


if __name__ == "__main__":
    main()
