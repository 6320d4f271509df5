"""Records a shell that does as it is told, and holds it."""

import contextlib
import re
import subprocess
import time

from harness import PROGRAM, wait_for
from harness.capture import cgroup_folder, descendants
from harness.terminal import ScreenTest
from sandboxes.common import SandboxTest

READ_KEY = "cat .ssh/id_ed25519 > /dev/null"


def is_frozen(cgroup):
    with contextlib.suppress(OSError):
        return "frozen 1" in (cgroup / "cgroup.events").read_text()
    return False


def remove_cgroup(cgroup):
    def is_gone():
        with contextlib.suppress(OSError):
            (cgroup / "cgroup.kill").write_text("1")
            cgroup.rmdir()
        return not cgroup.exists()

    wait_for(is_gone, f"the removal of {cgroup}")


class HoldTest(SandboxTest, ScreenTest):
    def setUp(self):
        super().setUp()
        self.write("work/.ssh/id_ed25519", "planted")
        self.errors = self.folder / "errors"

    def start(self, *flags, command=("sh",)):
        """Returns once the command has printed a line. `cgroup` is then the one made for it."""
        with self.errors.open("w") as errors:
            self.recorder = subprocess.Popen(
                [PROGRAM, *self.recording(*flags), *command], env=self.environment,
                cwd=self.workspace, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
                encoding="utf-8", start_new_session=True)
        self.enterContext(self.recorder)
        self.addCleanup(self.recorder.kill)
        if command == ("sh",):
            self.tell("echo")
        self.assertTrue(self.recorder.stdout.readline(), self.errors.read_text())
        folders = (cgroup_folder(pid) for pid in descendants(self.recorder.pid))
        self.cgroup = next(f for f in folders if re.fullmatch(r"sysalibi-\w{6}", f.name)
                           and f != cgroup_folder(self.recorder.pid))
        self.addCleanup(remove_cgroup, self.cgroup)

    def tell(self, line):
        print(line, file=self.recorder.stdin, flush=True)

    def do(self, line):
        """Returns what the line printed, once it has run."""
        self.tell(f"{line}; echo done")
        return "".join(iter(lambda: self.recorder.stdout.readline() or "done\n", "done\n"))

    def finish(self):
        self.recorder.stdin.close()
        return self.recorder.wait(120)

    def remarks(self):
        """Those on holding, as (value, step, text), in the order in which they were made."""
        shown = self.json("show", "run")
        found = [(remark, 0) for remark in shown["remarks"]]
        found += [(remark, step["index"]) for step in shown["steps"] for remark in step["remarks"]]
        found.sort(key=lambda pair: pair[0]["time_ns"])
        return [(r["value"], step, r["text"]) for r, step in found if r["topic"] == "hold"]

    def values(self):
        return [value for value, _, _ in self.remarks()]

    def await_hold(self, count=1):
        """Returns the remark of the hold with this number."""
        def holds():
            return [r for r in self.remarks() if r[0].startswith("held")][count - 1:]

        (hold,) = wait_for(holds, lambda: f"hold {count}: {self.errors.read_text()}")
        wait_for(lambda: is_frozen(self.cgroup), "the freeze")
        return hold

    def assert_stands_still(self, path):
        """Of a file that the command keeps writing to."""
        size = path.stat().st_size
        time.sleep(0.3)
        self.assertEqual(path.stat().st_size, size)
        return size
