"""the recorder's rate, size on disk, memory and delay, and its cost to other processes"""

import contextlib
import re
import subprocess
import time
from pathlib import Path
from statistics import median

from harness import RELEASE, TOOLS, wait_for
from harness.capture import helper_of

from . import quantity, tracers

DISTINCT = 600_000
FORKS = 30_000
CALLS = 1_000_000
IDLE_SECONDS = 2
MEMORY_TARGET = 64e6
EVENT_COUNT = re.compile(r"KERNEL (\d+) events")


class Shell:
    """A shell that is being recorded."""

    def __init__(self, recorder):
        self.recorder = recorder
        self.do(":")
        self.pids = (recorder.pid, helper_of(recorder))

    def do(self, command):
        print(f"{command}; echo", file=self.recorder.stdin, flush=True)
        self.recorder.stdout.readline()

    def cpu(self):
        return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
                   for pid in self.pids)

    def peak_memory(self):
        return sum(int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
                   for pid in self.pids) * 1024

    def wait_until_idle(self):
        def is_idle():
            before = self.cpu()
            time.sleep(0.3)
            return self.cpu() - before < 0.01

        wait_for(is_idle, "the recorder to catch up")


@contextlib.contextmanager
def recorded_shell(bench, *flags):
    tracers.empty_case(bench)
    with subprocess.Popen(
        [RELEASE, "record", "--name", "shell", *flags, "--", "sh"], cwd=bench.folder,
        env=bench.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL, encoding="utf-8",
    ) as recorder:
        yield Shell(recorder)


def rate(bench):
    script = f"{TOOLS}/opens distinct /usr/include/absent-folder/header- {DISTINCT}"
    runs = [tracers.sysalibi(bench, script) for _ in range(3)]
    alone = tracers.untraced(bench, script).working
    bench.figure("distinct events stored and analysed",
                 DISTINCT / median(run.working for run in runs), "/s", at_least=200_000,
                 note=f"median of 3; untraced, the loop makes {DISTINCT / alone:,.0f}")
    bench.figure("of these, lost", sum(run.lost for run in runs), "", under=1)
    bench.figure("on disk, each", bench.case.stat().st_size / DISTINCT, "B", under=100)

    tracers.sysalibi(bench, "grep -r no-header-says-this /usr/include || [ $? = 1 ]")
    bench.figure("on disk, each event of grep -r",
                 bench.case.stat().st_size / tracers.totals(bench)["events"], "B", under=100)


def memory(bench, name, command, events):
    with recorded_shell(bench) as shell:
        before = shell.cpu()
        shell.do(command)
        shell.wait_until_idle()
        each = (shell.cpu() - before) / events
        bench.figure(f"memory with helper, {name}", shell.peak_memory(), "MB", under=MEMORY_TARGET,
                     note=f"CPU {quantity(each, 'us')} an event")


def idleness(bench):
    with recorded_shell(bench) as shell:
        shell.wait_until_idle()
        before = shell.cpu()
        time.sleep(IDLE_SECONDS)
        bench.figure("CPU while idle", (shell.cpu() - before) / IDLE_SECONDS, "%", under=0.01)


def delay(bench):
    timings = []
    with recorded_shell(bench) as shell, bench.screen() as screen:
        shell.wait_until_idle()
        screen.wait_for(EVENT_COUNT)
        before = int(EVENT_COUNT.search(screen.text())[1])
        for number in range(20):
            time.sleep(0.037 * (number % 5))  # out of step with the timers on the way
            screen.read_frame(0)
            screen.began = screen.now()
            shell.do(f"true > file-{number}")
            timings.append(screen.wait_for(f"KERNEL {before + number + 1} events"))
    bench.timings("event to screen", timings, "ms", under=0.25, share=0.95)


def outsiders(bench):
    def spin():
        return bench.command(TOOLS / "spin", "calls", CALLS)

    def spin_beside_a_recording():
        with recorded_shell(bench):
            return spin()

    bench.ratio("a getppid loop outside the recording", spin_beside_a_recording, spin)


def run(bench):
    tracers.require_recording(bench)
    rate(bench)
    memory(bench, f"{DISTINCT:,} distinct opens",
           f"{TOOLS}/opens distinct /usr/include/absent-folder/header- {DISTINCT}", DISTINCT)
    memory(bench, f"{FORKS:,} forks", f"{TOOLS}/spin forks {FORKS}", 2 * FORKS)
    idleness(bench)
    outsiders(bench)
    delay(bench)
