"""Imports the heavy libraries once, and forks a worker for each request.

The user's code is imported only in the workers, so nothing that it does can reach another's.
"""

import contextlib
import gc
import importlib
import json
import os
import socket
import warnings

from opgauge.worker import native
from opgauge.worker.guest import Guest
from opgauge.worker.roles import Role

CHANNEL = 3


def serve() -> None:
    channel = socket.socket(fileno=CHANNEL)
    tried: set[str] = set()
    while True:
        line, descriptors, _, _ = socket.recv_fds(channel, 1 << 16, 3)
        while line and not line.endswith(b"\n"):
            line += channel.recv(1 << 16)
        if not line:
            os._exit(0)
        role = Role(**json.loads(line))
        for name in libraries_for(role):
            if name not in tried:
                tried.add(name)
                preload(name)
        pid = fork_twice(role, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        channel.sendall(pid + b"\n")


def libraries_for(role: Role) -> list[str]:
    names = ["opgauge.worker.survey"]
    if role.kind != "survey":
        names = ["opgauge.worker.implementation", "opgauge.problems.oracle"]
    if role.imports_torch():
        names.append("torch")
    if role.device.startswith("npu"):
        names.append("torch_npu")
    return names


def preload(name: str) -> None:
    # A worker that needs it will meet the same error, and can report it.
    with contextlib.suppress(Exception):
        importlib.import_module(name)
    gc.freeze()  # A collection in a worker would copy every page that it visits.


def fork_twice(role: Role, descriptors: list[int]) -> bytes:
    """Returns the worker's id once it is an orphan, which makes it the coordinator's child."""
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The libraries' threads are idle.
        middle = os.fork()
        worker = os.fork() if middle == 0 else None
    if worker == 0:
        os.close(reader)
        os.close(writer)
        become_worker(role, descriptors)
    if worker is not None:
        os.setpgid(worker, worker)
        os.write(writer, str(worker).encode())
        os._exit(0)
    os.close(writer)
    os.waitpid(middle, 0)
    pid = os.read(reader, 32)
    os.close(reader)
    return pid


def become_worker(role: Role, descriptors: list[int]) -> None:
    output, *inherited = descriptors
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    # They arrive in rising order above the channel, so none is overwritten before its turn.
    for target, descriptor in enumerate(inherited, CHANNEL):
        os.dup2(descriptor, target, inheritable=False)
        os.close(descriptor)
    native.serve(Guest(role), role.cpus)
