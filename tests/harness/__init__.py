"""What the tests that drive the real program share."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "sanitized" / "sysalibi"
RELEASE = ROOT / "build" / "sysalibi"
TOOLS = ROOT / "build" / "tests" / "tools"
SHARED_DATA = ROOT.parent / "shared" / "data"

# A status of their own, so that a sanitizer's report never passes for an ordinary failure.
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}

needs_shared_data = unittest.skipUnless(SHARED_DATA.is_dir(), f"{SHARED_DATA} is absent")


def unavailable(reason):
    """Skips a test that this machine cannot run. In CI, that is a failure."""
    if os.environ.get("CI"):
        raise AssertionError(f"cannot be skipped in CI: {reason}")
    raise unittest.SkipTest(reason)


def wait_for(condition, describe, seconds=60):
    """Returns the condition's first true value. The limit only ends a hang; it times nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            awaited = describe() if callable(describe) else describe
            raise AssertionError(f"gave up waiting: {awaited}")
        time.sleep(0.02)
    return value


class ProgramTest(unittest.TestCase):
    """Gives each test a scratch folder, a home and a case of its own."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="sysalibi-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        self.home = self.folder / "home"
        self.home.mkdir()
        self.case = self.folder / "test.case"
        self.environment = {
            "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "SYSALIBI_CASE": str(self.case),
            **SANITIZER_OPTIONS,
        }

    def sysalibi(self, *words, status=0, **options):
        """Runs the program to its end and checks its exit status."""
        options = {"cwd": self.folder, "env": self.environment, "timeout": 300, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            [PROGRAM, *map(str, words)], capture_output=True, encoding="utf-8", **options
        )
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout}\n{done.stderr}")
        return done

    def json(self, *words):
        return json.loads(self.sysalibi(*words, "--json").stdout)

    def events(self, trajectory, *words):
        lines = self.sysalibi("events", trajectory, *words, "--json").stdout.splitlines()
        return [json.loads(line) for line in lines]

    def write(self, name, content):
        """Writes text or bytes under the scratch folder and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
