"""A real Slurm of two nodes on loopback, with its own configuration and munge."""

import contextlib
import ctypes
import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

NODES = ("n1", "n2")

CONFIG = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
SlurmdTimeout=6
MessageTimeout=3
KillWait=5
ReturnToService=2
TaskProlog={folder}/prolog
GresTypes=gpu
NodeName=n1 NodeHostname={host} NodeAddr={address} Port={ports[1]} CPUs=2 Gres=gpu:1
NodeName=n2 NodeHostname={host} NodeAddr={address} Port={ports[2]} CPUs=2
PartitionName=both Nodes=n1,n2 Default=YES State=UP
PartitionName=second Nodes=n2 State=UP
"""


def find(program):
    return shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")


def own_address():
    """The daemons listen there, if they are not to listen everywhere."""
    lines = (line.split("#")[0].split() for line in Path("/etc/hosts").read_text().splitlines())
    return next((line[0] for line in lines if socket.gethostname() in line[1:]), "")


def obstacle():
    if not all(map(find, ("slurmctld", "slurmd", "sbatch", "munged"))):
        return "Slurm is not installed"
    return "" if own_address().startswith("127.") else "the host's name is not on loopback"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


def descendants(pid):
    parents = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parents[int(file.parent.name)] = int(file.read_text().rpartition(")")[2].split()[1])
    found = [pid]
    for one in found:
        found += [child for child, parent in parents.items() if parent == one]
    return found[1:]


def keep_orphans():
    """slurmstepd leaves its parent. So it stays below the node that started it."""
    ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER


class Cluster:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="slurm-"))  # A socket's path must be short.
        self.folder.chmod(0o755)
        host = socket.gethostname().partition(".")[0]
        fields = {
            "host": host,
            "ports": free_ports(3),
            "user": getpass.getuser(),
            "address": own_address(),
        }
        (self.folder / "slurm.conf").write_text(CONFIG.format(folder=self.folder, **fields))
        (self.folder / "gres.conf").write_text("NodeName=n1 Name=gpu File=/dev/null\n")
        (self.folder / "munge.key").write_bytes(os.urandom(64))
        (self.folder / "munge.key").chmod(0o600)
        # The nodes are one machine, on which their jobs would otherwise take turns.
        prolog = '#!/bin/sh\necho "export OPGAUGE_LOCK_DIR=$OPGAUGE_LOCK_DIR-$SLURMD_NODENAME"\n'
        (self.folder / "prolog").write_text(prolog)
        (self.folder / "prolog").chmod(0o755)
        self.env = {"SLURM_CONF": str(self.folder / "slurm.conf")}
        self.daemons = {}

    def start(self):
        files = ("socket", "key-file", "pid-file", "log-file", "seed-file")
        paths = (f"--{one}={self.folder}/munge.{one.removesuffix('-file')}" for one in files)
        self.spawn("munged", "munged", "--foreground", "--force", "--origin=127.0.0.1", *paths)
        wait_until((self.folder / "munge.socket").exists)
        self.spawn("controller", "slurmctld", "-D")
        self.revive()

    def spawn(self, name, program, *arguments):
        with (self.folder / f"{name}.out").open("a") as log:
            self.daemons[name] = subprocess.Popen(
                [find(program), *arguments],
                env=os.environ | self.env,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                preexec_fn=keep_orphans,
            )

    def revive(self):
        for node in set(NODES) - self.daemons.keys():
            self.spawn(node, "slurmd", "-D", "-c", "-N", node)
        wait_until(lambda: self.ask("sinfo", "-h", "-N", "-p", "both", "-o", "%t") == ["idle"] * 2)

    def kill(self, name):
        """As a power cut would: the daemon, and all that it started."""
        daemon = self.daemons.pop(name)
        daemon.send_signal(signal.SIGSTOP)
        for pid in descendants(daemon.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        daemon.kill()
        daemon.wait()

    def ask(self, *command):
        done = subprocess.run(
            command, env=os.environ | self.env, capture_output=True, text=True, check=False
        )
        return done.stdout.splitlines()

    def running_on(self):
        return self.ask("squeue", "-h", "-t", "running", "-o", "%N")

    def stop(self):
        for name in reversed(list(self.daemons)):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)
