"""For tests that boot Debian's kernel under QEMU. A boot takes seconds: share one where you can."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import harness

KERNEL = harness.ROOT / "build" / "guest" / "vmlinux"

# The guest runs the release build, since a sanitizer is slow under emulation.
ENVIRONMENT = {"SYSALIBI_GUEST_KERNEL": str(KERNEL), "SYSALIBI_GUEST_PROGRAM": str(harness.RELEASE)}


def require_guest():
    if not shutil.which("qemu-system-x86_64"):
        harness.unavailable("needs qemu-system-x86_64")
    if not KERNEL.exists():
        harness.unavailable("needs a kernel: run `scripts/guest-kernel build/guest`")


def run_as_root(script, folder, *flags):
    """Runs a shell script as the guest's root, with every capability, and returns the process.

    It starts in `folder`, which it can write. The system and the project are read-only, and
    `sysalibi` on its PATH is the release build. `flags` are for `record`.
    """
    require_guest()
    with tempfile.TemporaryDirectory(prefix="sysalibi-test-") as scratch:
        home = Path(scratch) / "home"
        home.mkdir()
        return subprocess.run(
            [harness.RELEASE, "record", "--case", f"{scratch}/guest.case", "--sandbox", "vm",
             "--sandbox-option", "root", "--share-read-only", harness.ROOT, *flags,
             "--", "sh", "-c", script],
            cwd=folder,
            env={"PATH": f"{harness.RELEASE.parent}:/usr/sbin:/usr/bin:/sbin:/bin",
                 "HOME": str(home), "LANG": "C.UTF-8", **ENVIRONMENT},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
            check=False,
        )
