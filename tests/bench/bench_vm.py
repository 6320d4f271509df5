"""how long the vm sandbox takes to boot, run `true` and end, under emulation"""

from harness import guest

from . import Unavailable

RUNS = 3


def run(bench):
    if not guest.KERNEL.exists():
        raise Unavailable("no kernel: run `scripts/guest-kernel build/guest`")
    bench.environment.update(guest.ENVIRONMENT)
    workspace = bench.folder / "work"
    workspace.mkdir()
    for share in ("9p", "block"):
        words = ("record", "--sandbox", "vm", "--sandbox-option", f"share={share}",
                 "--workspace", workspace, "--", "true")
        bench.timings(f"a run on {share}", [bench.sysalibi(*words) for _ in range(RUNS)], "s")
