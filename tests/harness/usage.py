"""What the program says of itself in --help."""

import functools
import re
import subprocess

from harness import PROGRAM, ROOT

VERSION = re.search(r'_VERSION "(.*)"', (ROOT / "core/base/version.h").read_text())[1]


@functools.cache
def all_help():
    """From each command to its --help. The program's own is under the empty name."""
    def read(*words):
        return subprocess.check_output([PROGRAM, *words, "--help"], encoding="utf-8")

    top = read()
    names = re.findall(r"^  ([\w-]+)", top.split("Commands:\n")[1].split("\n\n")[0], re.M)
    return {"": top, **{name: read(name) for name in names}}


def section(command, heading):
    return all_help()[command].partition(f"\n{heading}:\n")[2].split("\n\n")[0].splitlines()


def flags_of(command):
    """From each flag to whether it takes a value."""
    found = re.findall(r"^  (--[\w-]+) (\S?)", "\n".join(section(command, "Flags")), re.M)
    return {flag: bool(value) for flag, value in found}
