"""Runs `watch` on a steady agent, and fails unless its memory stays flat after a warm-up."""

import argparse
import json
import os
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from faults.common import AGENT, start_on_terminal, steps_taken
from harness import RELEASE, wait_for
from harness.capture import facts_of, helper_of

SAMPLES = 30
WARM_UP_STEPS = 1000  # taken without a pause, to fill the caches
WARM_UP_SAMPLES = 2
GROWTH_LIMIT = 0.10


def status_number(pid, name):
    return int(facts_of(pid, "status").partition(f"\n{name}:")[2].split()[0])


def drain(terminal, deadline):
    """Reads what the screen draws, as a terminal would. Returns how many bytes that was."""
    drawn = 0
    while (left := deadline - time.monotonic()) > 0:
        if select.select([terminal], [], [], left)[0]:
            drawn += len(terminal.read(65536))
    return drawn


def take_samples(screen, terminal, folder, seconds):
    """From each process's name to its resident sizes in KiB."""
    def is_warm():
        drain(terminal, time.monotonic() + 1)
        return steps_taken(folder) >= WARM_UP_STEPS

    wait_for(is_warm, "the warm-up", seconds=600)
    recorder = status_number(int((folder / "pid").read_text()), "PPid")
    pids = {"screen": screen.pid, "recorder": recorder,
            "helper": helper_of(SimpleNamespace(pid=recorder))}
    sizes = {name: [] for name in pids}
    start = time.monotonic()
    print("seconds    steps    drawn", *(f"{name + ' KiB':>12}" for name in pids), flush=True)
    for number in range(1, SAMPLES + 1):
        drawn = drain(terminal, start + seconds * number / SAMPLES)
        for name, pid in pids.items():
            sizes[name].append(status_number(pid, "VmRSS"))
        print(f"{time.monotonic() - start:7.0f} {steps_taken(folder):8} {drawn:8}",
              *(f"{series[-1]:12}" for series in sizes.values()), flush=True)
    return sizes


def stays_flat(name, series):
    warm, peak = series[WARM_UP_SAMPLES - 1], max(series[WARM_UP_SAMPLES - 1:])
    is_flat = peak <= warm * (1 + GROWTH_LIMIT)
    print(f"{name}: {warm} KiB when warm, then at most {peak} KiB (+{peak / warm - 1:.1%}):",
          "flat" if is_flat else "GROWS")
    return is_flat


def recorded_all(program, environment, folder):
    def ended():
        listing = subprocess.check_output([program, "list", "--json"], env=environment)
        return next((run for run in json.loads(listing) if run["state"] != "live"), None)

    run = wait_for(ended, "the recording to end", seconds=300)
    print(f"{run['state']}: {run['tool_calls']} of {steps_taken(folder)} steps,",
          f"{run['events']} events, {run['lost']} lost")
    return (run["state"], run["tool_calls"], run["lost"]) == ("complete", steps_taken(folder), 0)


def soak(options, folder):
    environment = {"PATH": os.defpath, "HOME": str(folder), "TMPDIR": str(folder),
                   "LANG": "C.UTF-8"}
    pace = map(str, (options.pause, WARM_UP_STEPS, options.programs))
    command = [options.program, "watch", "--", *AGENT, *pace]
    screen, terminal = start_on_terminal(command, folder, environment)
    try:
        sizes = take_samples(screen, terminal, folder, 60 * options.minutes)
    finally:
        (folder / "stop").touch()
        terminal.close()
        screen.wait()
    verdicts = [stays_flat(name, series) for name, series in sizes.items()]
    return recorded_all(options.program, environment, folder) and all(verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--pause", type=float, default=5, help="seconds between steps")
    parser.add_argument("--programs", type=int, default=20, help="further ones in each step")
    parser.add_argument("--program", type=os.path.abspath, default=RELEASE)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sysalibi-soak-") as folder:
        passed = soak(options, Path(folder))
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
