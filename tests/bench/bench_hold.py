"""the delay from a suspicious act to the freeze of its cgroup, and what being ready for it costs"""

import contextlib
import json
import select
import time

from harness import RELEASE, wait_for
from harness.capture import cgroup_folder

from . import percentile, quantity, tracers
from .bench_recorder import IDLE_SECONDS, recorded_shell

ROUNDS = 30
TARGET = 0.05
HOLDING = ("--hold-at", "50")
READ_FILES = "while :; do cat /usr/include/*.h > /dev/null; done"


def await_freeze(events):
    """When cgroup.events says frozen. Its notices are rationed, so it is read often."""
    changes = select.poll()
    changes.register(events, select.POLLPRI)
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        events.seek(0)
        if b"frozen 1" in events.read():
            return time.time_ns()
        changes.poll(1)
    raise RuntimeError("it was never held")


def kernel_times(bench):
    """When each file was first opened, by the kernel's clock."""
    lines = bench.sysalibi("events", "shell", "--json").output.splitlines()
    events = [json.loads(line) for line in lines if b"id_key" in line]
    return {e["path"]: e["time_ns"] for e in reversed(events) if e["kind"] == "read"}


def measure(bench, name, background=None):
    frozen = {}
    with recorded_shell(bench, *HOLDING) as shell:
        print("echo $$", file=shell.recorder.stdin, flush=True)
        cgroup = cgroup_folder(int(shell.recorder.stdout.readline()))
        shell.do(f"sh -c '{background}' & :" if background else "/bin/true")
        wait_for(lambda: tracers.totals(bench)["steps"], "the first step")
        with (cgroup / "cgroup.events").open("rb", buffering=0) as events, \
                contextlib.ExitStack() as stack:
            stack.callback(bench.sysalibi, "end")
            for number in range(ROUNDS):
                key = bench.folder / ".ssh" / f"id_key{number}"
                key.write_text("planted")
                print(f"cat {key} > /dev/null", file=shell.recorder.stdin, flush=True)
                frozen[str(key)] = await_freeze(events)
                bench.sysalibi("resume")
    opened = kernel_times(bench)
    delays = [(time_ns - opened[key]) / 1e9 for key, time_ns in frozen.items()]
    bench.figure(f"event to freeze, {name}", percentile(delays, 0.95), "ms", under=TARGET,
                 note=f"p95 of {ROUNDS}; median {quantity(percentile(delays, 0.5), 'ms')}, "
                      f"worst {quantity(max(delays), 'ms')}")


def measure_readiness(bench):
    with recorded_shell(bench, *HOLDING) as shell:
        before = shell.cpu()
        time.sleep(IDLE_SECONDS)
        bench.figure("CPU while idle with --hold-at", (shell.cpu() - before) / IDLE_SECONDS, "%")
        started = time.perf_counter()
        shell.do(f"for i in $(seq {ROUNDS}); do {RELEASE} hook begin --command true; done")
        bench.figure("a hook that waits for its answer", (time.perf_counter() - started) / ROUNDS,
                     "ms", note=f"mean of {ROUNDS}")


def run(bench):
    tracers.require_recording(bench)
    (bench.folder / ".ssh").mkdir(exist_ok=True)
    measure(bench, "otherwise idle")
    measure(bench, "while files are read flat out", READ_FILES)
    measure_readiness(bench)
