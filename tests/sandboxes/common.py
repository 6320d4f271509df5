"""What the tests of the sandboxes share."""

import shutil

import harness
from harness import capture, guest

# Each sandbox, with the program that it needs.
PROGRAMS = {
    "bwrap": "bwrap",
    "runc": "runc",
    "vm": "qemu-system-x86_64",
    "gvisor": "runsc",
}

# Those whose work is done by the host's kernel, and so seen by its probes.
ON_THE_HOST_KERNEL = ("bwrap", "runc")


def require_sandbox(name):
    if name != "none" and not shutil.which(PROGRAMS[name], path="/usr/sbin:/usr/bin:/sbin:/bin"):
        harness.unavailable(f"needs {PROGRAMS[name]}")
    if name == "vm":
        guest.require_guest()


def for_each_sandbox(namespace, tests, names=PROGRAMS):
    """Adds to a module's `namespace` a class of these tests for each sandbox."""
    for name in names:
        title = f"{tests.__name__}_{name}"
        members = {"sandbox": name, "__module__": namespace["__name__"]}
        namespace[title] = type(title, (tests, SandboxTest), members)


class SandboxTest(capture.CaptureTest):
    """Has a workspace, and a folder for the sandbox's own files that must be left empty."""

    sandbox = "none"

    def setUp(self):
        require_sandbox(self.sandbox)
        super().setUp()
        self.workspace = self.folder / "work"
        self.workspace.mkdir()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.environment["TMPDIR"] = str(self.scratch)
        self.environment.update(guest.ENVIRONMENT)

    def recording(self, *flags, name="run", sandbox=None):
        """The words that come before the command."""
        return ["record", "--name", name, "--sandbox", sandbox or self.sandbox,
                "--workspace", str(self.workspace), *map(str, flags), "--"]

    def confine(self, script, *flags, **options):
        """Records a shell script in the sandbox, and returns the finished process."""
        done = self.sysalibi(*self.recording(*flags), "sh", "-c", script, **options)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return done
