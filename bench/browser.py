"""Drives headless Chromium over its DevTools pipe, for the benchmarks and the tests."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
PATIENCE = 120


class Browser:
    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        theirs_in, self.commands = os.pipe()
        self.replies, theirs_out = os.pipe()
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
        flags += ["--disable-features=IsolateSandboxedIframes", "--hide-scrollbars"]
        flags += ["--disable-background-networking", f"--user-data-dir={self.folder.name}"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null', "sh", str(CHROMIUM), *flags],
            stdin=theirs_in,
            stdout=theirs_out,
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self.unread, self.count = b"", 0
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1240, 900)

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.commands)
        os.close(self.replies)
        self.folder.cleanup()

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            is_ready = select.select([self.replies], [], [], PATIENCE)[0]
            if not is_ready or not (piece := os.read(self.replies, 1 << 20)):
                raise RuntimeError("Chromium does not answer")
            self.unread += piece
        message, _, self.unread = self.unread.partition(b"\0")
        return dict(json.loads(message))

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.count:
            self.events.append(reply)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return dict(reply["result"])

    def seen(self, method: str) -> list[dict[str, Any]]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, url: str) -> None:
        """Returns once the page has been painted."""
        for address in ("about:blank", url):
            self.events.clear()
            self.call("Page.navigate", url=address)
            while not self.seen("Page.loadEventFired"):
                self.events.append(self.receive())
        self.ask("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def ask(self, expression: str, in_frame: bool = False) -> Any:
        contexts = self.seen("Runtime.executionContextCreated")
        place = {"contextId": contexts[-1]["context"]["id"]} if in_frame else {}
        reply = self.call(
            "Runtime.evaluate",
            expression=expression,
            returnByValue=True,
            awaitPromise=True,
            **place,
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def wait_for(self, expression: str, in_frame: bool = False) -> Any:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                if value := self.ask(expression, in_frame):
                    return value
            except RuntimeError as error:
                if "context" not in str(error):  # The frame may be changing.
                    raise
            time.sleep(0.1)
        raise TimeoutError(expression)

    def errors(self) -> list[str]:
        logged = [one["entry"] for one in self.seen("Log.entryAdded")]
        thrown = [str(one["exceptionDetails"]) for one in self.seen("Runtime.exceptionThrown")]
        return thrown + [one["text"] for one in logged if one["level"] == "error"]

    def resize(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def photograph(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
