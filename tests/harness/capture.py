"""For tests that record with the real kernel."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import harness

# How `record` starts to say that the machine, and not the program, is at fault.
MACHINE_FAULTS = ("recording needs", "the kernel refused to load the probes (Operation not")

# Run as /bin/python3, it would look for a pyvenv.cfg in its working folder.
PYTHON = str(Path(sys.executable).parent.resolve() / Path(sys.executable).name)


@functools.cache
def _obstacle():
    with tempfile.TemporaryDirectory(prefix="sysalibi-test-") as folder:
        done = subprocess.run(
            [harness.PROGRAM, "record", "--case", f"{folder}/trial.case", "--", "/bin/true"],
            env={"HOME": folder, **harness.SANITIZER_OPTIONS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
    if done.returncode == 0:
        return None
    if not any(fault in done.stderr for fault in MACHINE_FAULTS):
        raise AssertionError(f"a trial recording failed: {done.stderr}")
    return done.stderr.strip()


def require_capture():
    """Skips the test, with the program's own reason, where this machine cannot record."""
    if reason := _obstacle():
        harness.unavailable(reason)


def require_root():
    if os.geteuid() != 0:
        harness.unavailable("needs root")


def python(source, *words):
    """A command that runs Python source, isolated from the user's settings."""
    return [PYTHON, "-IS", "-c", source, *map(str, words)]


def process_state(pid):
    """The letter that ps shows, or None once the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None


def descendants(pid):
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except (FileNotFoundError, ProcessLookupError):
        return []
    children = " ".join(facts_of(pid, f"task/{thread}/children") for thread in threads)
    return [found for child in children.split() for found in (child, *descendants(child))]


def facts_of(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def helper_of(recorder):
    """The pid of a running recorder's privileged helper."""
    children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
    (helper,) = (c for c in children if Path(f"/proc/{c}/comm").read_text() == "sysalibi-helper\n")
    return int(helper)


def cgroup_folder(pid):
    """The folder of a process's cgroup v2."""
    mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    top = next(fields[1] for fields in mounts if fields[2] == "cgroup2")
    return Path(top + Path(f"/proc/{pid}/cgroup").read_text().rpartition("0::")[2].strip())


class CaptureTest(harness.ProgramTest):
    """Records one command in each test, under the name "run"."""

    def setUp(self):
        require_capture()
        super().setUp()

    def record(self, *command, **options):
        """Records the command to its end and returns its events."""
        self.done = self.sysalibi("record", "--name", "run", "--", *command, **options)
        return self.events("run")

    def start_recording(self, *command, **options):
        """Returns the recorder. The command's standard streams are pipes of text."""
        recorder = subprocess.Popen(
            [harness.PROGRAM, "record", "--name", "run", "--", *map(str, command)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )
        self.enterContext(recorder)
        self.addCleanup(recorder.kill)
        return recorder

    def acts(self, events):
        """What was done in the scratch folder: (kind, path[, to][, error]), paths relative."""
        inside = f"{self.folder}/"
        return [
            tuple(e[m].removeprefix(inside) for m in ("kind", "path", "to", "error") if m in e)
            for e in events
            if e.get("path", "").startswith(inside)
            for _ in range(e.get("count", 1))
        ]
