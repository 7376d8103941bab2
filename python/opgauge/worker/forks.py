"""Imports the heavy libraries once, and forks a worker for each request.

The user's code is imported only in the workers, so nothing that it does can reach another's.
"""

import fcntl
import json
import os
import socket

from opgauge.worker import native
from opgauge.worker.guest import Guest
from opgauge.worker.preloading import Preloader
from opgauge.worker.roles import Role

CHANNEL = 3
BLOCK_CACHE = 4


def serve() -> None:
    channel = socket.socket(fileno=CHANNEL)
    if os.environ.get("LD_PRELOAD") == f"/proc/self/fd/{BLOCK_CACHE}":
        del os.environ["LD_PRELOAD"]  # It is loaded, and is not for the compilers that kernels run.
    else:
        os.dup2(0, BLOCK_CACHE)  # Nothing that workers keep may get the number of their memory.
    os.set_inheritable(BLOCK_CACHE, False)
    preloader = Preloader()
    while True:
        line, descriptors, _, _ = socket.recv_fds(channel, 1 << 16, 3)
        while line and not line.endswith(b"\n"):
            line += channel.recv(1 << 16)
        if not line:
            os._exit(0)
        role = Role(**json.loads(line))
        preloader.prepare_for(role)
        pid = native.fork_orphan()
        if pid == 0:
            become_worker(Guest(role, preloader), descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        channel.sendall(b"%d\n" % pid)


def become_worker(guest: Guest, descriptors: list[int]) -> None:
    """They are its output, its channel and perhaps its memory."""
    # Copies out of the way, since any of them may have the number that another is to get.
    output, *inherited = (fcntl.fcntl(one, fcntl.F_DUPFD_CLOEXEC, 64) for one in descriptors)
    for descriptor in descriptors:
        os.close(descriptor)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    for target, descriptor in enumerate(inherited, CHANNEL):
        os.dup2(descriptor, target, inheritable=False)
        os.close(descriptor)
    native.serve(guest, guest.role.cpus)
