"""Records the attempts under a policy, in a scratch folder. As a program, it is for the guest."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import harness
from deny import attempts
from harness.capture import cgroup_folder, helper_of, process_state

# Says what it can reach at each line of input. Its argument is a port.
SURVIVOR = """
echo $$
while read -r _; do
    (: <key) && echo -n 'read '
    (: <>/dev/tcp/127.0.0.1/$0) && echo -n 'connected '
    echo tried
done 2>/dev/null
"""


class Drill(ExitStack):
    """`run_as` holds the variables with which sudo would name its user."""

    def __init__(self, program, **run_as):
        super().__init__()
        self.program = program
        self.top = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sysalibi-test-")))
        self.folder = self.top / "work"
        self.folder.mkdir()
        self.case = self.top / "test.case"
        self.environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(self.top),
                            "SYSALIBI_CASE": str(self.case),
                            **harness.SANITIZER_OPTIONS, **run_as}
        self.closed_port, self.open_port = self.listen(), self.listen()

    def listen(self):
        """A port that is ours on every loopback address, for both TCP and UDP."""
        while True:
            stream, datagrams = (self.enter_context(socket.socket(socket.AF_INET6, kind))
                                 for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM))
            for own in stream, datagrams:
                own.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
            stream.bind(("::", 0))
            stream.listen(64)
            if attempts.outcome(datagrams.bind, stream.getsockname()) == "done":
                return stream.getsockname()[1]

    def plant(self, names, content=b"planted\n"):
        for name in names:
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(0o755)

    def plant_all(self):
        self.plant(["r/key", "r/plain", "r/vault/inner/public/a", "w/notes", "w/kept/scratch/a",
                    "spare", *(f"{folder}/{name}" for folder in ("r/vault", "w/kept")
                               for name in "abcdefghijkz")])
        self.plant(["x/tool", "x/plain", *(f"x/tools/{name}" for name in ("safe", *"abcdefz"))],
                   Path("/bin/true").read_bytes())
        self.plant(["x/tools/script"], b"#!/bin/sh\n")
        for link, target in ("old-r", "r/vault/z"), ("old-w", "w/kept/z"), ("old-x", "x/tools/z"):
            (self.folder / link).symlink_to(target)
        shutil.copy(attempts.__file__, self.folder)
        shutil.copy(harness.TOOLS / "uring_calls", self.folder)
        if "SUDO_UID" in self.environment:
            subprocess.run(["chown", "-R", self.environment["SUDO_UID"], self.top], check=True)

    def start(self, *words, **streams):
        return subprocess.Popen([self.program, *map(str, words)], cwd=self.folder,
                                env=self.environment, encoding="utf-8", stdin=subprocess.PIPE,
                                stdout=subprocess.PIPE, **streams)

    def sysalibi(self, *words):
        with self.start(*words, stderr=subprocess.PIPE) as process:
            return dict(zip(("stdout", "stderr"), process.communicate()), status=process.wait())

    def record(self, rules, script, *flags):
        done = self.sysalibi("record", "--name", "run", *flags, *rules, "--", "sh", "-c", script)
        return {**done, "port": self.closed_port}

    # Each of the next three plants its files, and returns its rules and a script.

    def set_up_matrix(self):
        self.plant_all()
        rules = {**attempts.POLICY, "deny-connect": ["127.0.0.0/8", f"[::1]:{self.closed_port}"],
                 "allow-connect": [f"127.0.0.1:{self.open_port}"]}
        words = [word for rule in rules for target in rules[rule] for word in (f"--{rule}", target)]
        ports = f"{self.closed_port} {self.open_port}"
        return words, f"/usr/bin/python3 -IS attempts.py ./uring_calls {ports}"

    def set_up_old_links(self):
        self.plant(["vault/key", "notes"])
        self.plant(["tool"], Path("/bin/true").read_bytes())
        for name in "vault/key", "notes", "tool":
            os.link(self.folder / name, self.folder / f"{Path(name).name}-too")
        return (["--deny-read", "vault", "--deny-write", "notes", "--deny-exec", "tool"],
                "cat key-too || echo no; echo >>notes-too || echo no; ./tool-too || echo no")

    def set_up_leaving(self):
        """The command moves itself to a cgroup that is made for it, and reads."""
        self.plant(["key"])
        elsewhere = tempfile.mkdtemp(prefix="sysalibi-test-", dir=cgroup_folder(os.getpid()))
        self.callback(os.rmdir, elsewhere)
        return (["--deny-read", "key"],
                f"echo $$ >{elsewhere}/cgroup.procs && echo left; cat key || echo no")

    def matrix(self, *flags):
        return self.record(*self.set_up_matrix(), *flags)

    def old_links(self):
        return self.record(*self.set_up_old_links())

    def leaving(self):
        return self.record(*self.set_up_leaving())

    def survival(self, kills):
        """What a process can reach after its recording has ended, or has been killed."""
        self.plant(["key"])
        script = SURVIVOR if kills else 'exec 3<&0; bash -c "$1" $0 <&3 &'
        with self.start("record", "--deny-read", "key", "--deny-connect", "any", "--", "bash", "-c",
                        script, self.closed_port, SURVIVOR, stderr=subprocess.DEVNULL) as recorder:
            return outlive(recorder, kills)

    def all_at_once(self):
        """The four above in one recording, since each start is slow under emulation."""
        parts = {"stdout": self.set_up_matrix(), "old links": self.set_up_old_links(),
                 "leaving": self.set_up_leaving()}
        rules = [word for words, _ in parts.values() for word in words]
        script = "".join(f"{{ {lines}; }} 2>/dev/null; echo\n" for _, lines in parts.values())
        with self.start("record", "--name", "run", *rules, "--", "bash", "-c", script + SURVIVOR,
                        self.closed_port) as recorder:
            run = {name: read_paragraph(recorder.stdout) for name in parts}
            harness.wait_for(lambda: self.has_stored("key"), "the last attempt's event")
            run.update(port=self.closed_port, shared_arrays=shared_arrays(helper_of(recorder)))
            run["killed"] = outlive(recorder, True)
        return run

    def has_stored(self, name):
        return any(event.get("named", event.get("path")) == str(self.folder / name)
                   and "policy" in event for event in events_in(self.program, self.case))


def read_paragraph(stream):
    return "".join(iter(lambda: stream.readline() or "\n", "\n"))


def outlive(recorder, kills):
    """What SURVIVOR says once its recorder is gone."""
    cgroup = cgroup_folder(int(recorder.stdout.readline()))
    if kills:
        helper = helper_of(recorder)
        os.kill(helper, signal.SIGKILL)
        recorder.kill()
        harness.wait_for(lambda: process_state(helper) in (None, "Z"), "the helper's end")
    recorder.wait()
    print(file=recorder.stdin, flush=True)
    reached = recorder.stdout.readline()
    recorder.stdin.close()
    harness.wait_for(lambda: not cgroup.exists(), "the cgroup's removal")
    return reached


def shared_arrays(helper):
    """How many array maps a helper has opened twice: for its probes, and for its hooks."""
    facts = [path.read_text() for path in Path(f"/proc/{helper}/fdinfo").iterdir()]
    arrays = [text for text in facts if "map_type:\t2\n" in text]
    return len(arrays) - len(set(arrays))


def lsm_links():
    """How many there are in the kernel. Only for the guest, where all of them are ours."""
    listing = subprocess.run(["bpftool", "--json", "link"], capture_output=True, check=True).stdout
    return sum(link.get("prog_type") in ("lsm", 29) for link in json.loads(listing))


def ask(program, case, command):
    return subprocess.check_output([program, command, "run", "--json", "--case", case],
                                   stderr=subprocess.DEVNULL, env=harness.SANITIZER_OPTIONS)


def events_in(program, case):
    return [json.loads(line) for line in ask(program, case, "events").splitlines()]


def read_case(program, case):
    return {"events": events_in(program, case), "shown": json.loads(ask(program, case, "show"))}


def perform(program, name, *arguments, **run_as):
    with Drill(program, **run_as) as drill:
        run = getattr(drill, name)(*arguments)
        if isinstance(run, dict) and "recorded" in run["stderr"]:
            run.update(read_case(program, drill.case))
        return run


def perform_for_host(folder, name, *arguments):
    """Leaves the case in a new folder, since the host reads it far more quickly."""
    with Drill(harness.RELEASE) as drill:
        run = getattr(drill, name)(*arguments)
        folder.mkdir()
        for path in drill.top.glob(f"{drill.case.name}*"):
            shutil.copyfile(path, folder / path.name)
        return run


def main():
    """Its argument is a folder that the host shares."""
    shared = Path(sys.argv[1])
    links = lsm_links()
    results = {"enforced": perform_for_host(shared / "enforced", "all_at_once"),
               "reported": perform_for_host(shared / "reported", "matrix", "--report-only")}
    harness.wait_for(lambda: lsm_links() == links, "the hooks' removal")
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
