"""what a replay in bwrap adds to running the same commands bare"""

import os
import statistics

from replay.sources import bash, claude_log

from . import Unavailable

COMMAND = "cat notes.txt"
TRAJECTORIES = 41
STEPS = 201
ROUNDS = 5


def extra_time(bench, trajectories, steps):
    """The median, over pairs of runs, of how much longer the replay takes."""
    name = f"replay-{trajectories}-{steps}"
    logs = bench.folder / name
    logs.mkdir()
    for number in range(trajectories):
        log = claude_log([bash(COMMAND, "a note")] * steps, session=f"s{number}")
        (logs / f"{number}.jsonl").write_bytes(log)
    bench.use_case(name)
    bench.sysalibi("import", logs, "--dataset", "d")

    loop = f"cd workspace; for _ in $(seq {trajectories * steps}); do bash -c '{COMMAND}'; done"
    extras = []
    for _ in range(ROUNDS):
        ours = bench.sysalibi(
            "replay", "--dataset", "d", "--workspace", "workspace", "--again", "--yes")
        if ours.output.count(b": %d matched\n" % steps) != trajectories:
            raise RuntimeError(f"the replay did not match its source: {ours.output}")
        extras.append(ours.wall - bench.command("sh", "-c", loop).wall)
    return statistics.median(extras)


def run(bench):
    if os.geteuid() != 0:
        raise Unavailable("replay needs root")
    (bench.folder / "workspace").mkdir(exist_ok=True)
    (bench.folder / "workspace" / "notes.txt").write_text("a note\n")
    single = extra_time(bench, 1, 1)
    trajectory = (extra_time(bench, TRAJECTORIES, 1) - single) / (TRAJECTORIES - 1)
    step = (extra_time(bench, 1, STEPS) - single) / (STEPS - 1)
    bench.figure("added by each further trajectory of one step", trajectory, "ms", under=0.1)
    bench.figure("added by each further step", step, "ms", under=0.01)
    bench.figure("added once for each job", single - trajectory, "ms",
                 note="starting, and loading and detaching the probes")
    bench.figure("added to a run of one trajectory of one step", single, "ms")
