"""Starts `opgauge serve` and talks to it, for the benchmarks and the tests."""

import http.client
import json
import re
import subprocess
import time
from typing import Any
from urllib.parse import urlsplit


class Client:
    """`process` is a server that was just started, with its standard error in a pipe of text."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        lines = []
        for line in process.stderr or ():
            lines.append(line)
            if found := re.search(r"serving (\S+)", line):
                self.url = found[1]
                return
        raise RuntimeError("".join(lines))

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def send(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None
    ) -> tuple[int, Any]:
        """The status, and the JSON or else the text."""
        connection = http.client.HTTPConnection("127.0.0.1", urlsplit(self.url).port, timeout=60)
        try:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {}
            )
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def get(self, path: str) -> Any:
        status, answer = self.send("GET", path)
        if status != 200:
            raise RuntimeError(f"{path}: {status} {answer}")
        return answer

    def submit(self, path: str, body: Any) -> str:
        status, answer = self.send("POST", path, body)
        if status != 202:
            raise RuntimeError(f"{path}: {status} {answer}")
        return str(answer["id"])

    def wait_for(self, job: str, *states: str) -> dict[str, Any]:
        deadline = time.monotonic() + 240
        while time.monotonic() < deadline:
            found: dict[str, Any] = self.get(f"/api/jobs/{job}")
            if found["state"] in (states or ("done", "failed", "cancelled")):
                return found
            time.sleep(0.05)
        raise TimeoutError(found)
