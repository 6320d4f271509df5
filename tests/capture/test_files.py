"""Opens, deletes and renames, done for real."""

import os
import platform

from harness import TOOLS
from harness.capture import CaptureTest, python, require_root

# Makes and enters argv[2] nested folders named argv[1], and creates a file in the last.
DESCEND = """
import os, sys
for _ in range(int(sys.argv[2])):
    os.mkdir(sys.argv[1]); os.chdir(sys.argv[1])
os.close(os.open("leaf", os.O_WRONLY | os.O_CREAT))
os.unlink("leaf")
for _ in range(int(sys.argv[2])):
    os.chdir(".."); os.rmdir(sys.argv[1])
"""


class Files(CaptureTest):
    def written(self, events):
        (event,) = (e for e in events if e["kind"] == "write")
        return event

    def test_a_name_under_a_descriptor_in_proc_is_resolved(self):
        self.write("sub/draft", "")
        source = """
import os
folder = f"/proc/self/fd/{os.dup2(os.open('sub', os.O_PATH), 123)}"
os.rename(f"{folder}/draft", f"{folder}/final")
os.unlink(f"{folder}/final")
"""
        self.assertEqual(
            self.acts(self.record(*python(source))),
            [("rename", "sub/draft", "sub/final"), ("delete", "sub/final")],
        )

    def test_each_way_to_name_a_descriptor_is_resolved(self):
        self.write("sub/file", "")
        source = """
import os
top = os.open(".", os.O_PATH)
folder, file = (os.open(name, os.O_PATH) for name in ("sub", "sub/file"))
def change(start, **where):
    os.chmod(f"{start}{file}", 0o600, **where)
    os.utime(f"{start}{folder}/file", **where)
for start in "/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/", f"/proc/{os.getpid()}/fd/":
    change(start)
    change("", dir_fd=os.open(start, os.O_PATH))
os.chdir("/proc/self/fd")
change("")
os.fchdir(top)
os.mkdir("fd")
os.mkdir(f"{file}", dir_fd=os.open("fd", os.O_PATH))
"""
        self.assertEqual(self.acts(self.record(*python(source))),
                         [("chmod", "sub/file"), ("utime", "sub/file")] * 9
                         + [("mkdir", "fd"), ("mkdir", "fd/5")])

    def test_another_process_s_descriptor_is_not_taken_for_the_caller_s(self):
        source = """
import os
theirs, ours = (os.open(name, os.O_CREAT) for name in ("theirs", "ours"))
listing = os.open("/proc/self/fd", os.O_PATH)
if os.fork() == 0:
    os.dup2(ours, theirs)
    os.chmod(str(theirs), 0o600, dir_fd=listing)
    os.chmod(f"/proc/{os.getppid()}/fd/{theirs}", 0o600)
else:
    os.wait()
"""
        changes = [e for e in self.record(*python(source)) if e["kind"] == "chmod"]
        self.assertEqual([e["path"] for e in changes], [f"/proc/{changes[0]['ppid']}/fd/3"] * 2)

    def test_each_system_call(self):
        expected = [
            ("mkdir", "sub"),
            ("write", "sub/a"),
            ("write", "sub/b"),
            ("rename", "sub/a", "c"),
            ("rename", "c", "sub/b"),
            ("delete", "sub/b"),
            ("delete", "sub"),
        ]
        if platform.machine() == "x86_64":
            expected += [
                ("mkdir", "old"),
                ("write", "old/d"),
                ("read", "old/d"),
                ("rename", "old/d", "old/e"),
                ("delete", "old/e"),
                ("delete", "old"),
            ]
        self.assertEqual(self.acts(self.record(TOOLS / "file_calls")), expected)

    def test_failures_keep_their_error_and_an_absolute_path(self):
        self.write("sub/file", "")
        script = "cd sub; cat ../missing; unlink ./gone; true > file/x; rmdir ../sub; exit 0"
        self.assertEqual(
            self.acts(self.record("sh", "-c", script)),
            [
                ("read", "missing", "ENOENT"),
                ("delete", "sub/gone", "ENOENT"),
                ("write", "sub/file/x", "ENOTDIR"),
                ("delete", "sub", "ENOTEMPTY"),
            ],
        )

    def test_a_symlink_is_resolved_and_its_name_kept(self):
        (self.folder / "notes").symlink_to(self.write("keys/planted", ""))
        self.assertEqual(self.acts(self.record("cat", "notes")), [("read", "keys/planted")])
        self.assertIn(f"(as {self.folder}/notes)", self.sysalibi("events", "run").stdout)

    def test_truncating_through_a_read_only_open_is_a_write(self):
        self.write("log", "text")
        events = self.record(*python("import os; os.open('log', os.O_RDONLY | os.O_TRUNC)"))
        self.assertEqual(self.acts(events), [("write", "log")])

    def test_a_pipe_keeps_the_name_it_was_opened_by(self):
        events = self.record("sh", "-c", "echo > /dev/stdout")
        self.assertEqual(self.written(events)["path"], "/dev/stdout")

    def test_the_deepest_path_is_whole(self):
        depth = (4095 - len(f"{self.folder}/leaf")) // 2
        event = self.written(self.record(*python(DESCEND, "d", depth)))
        self.assertEqual(event["path"], f"{self.folder}{'/d' * depth}/leaf")

    def test_a_path_beyond_the_limit_keeps_its_end_and_is_marked(self):
        name = "n" * 255
        event = self.written(self.record(*python(DESCEND, name, 20)))
        self.assertEqual(event["path"], f"/...{('/' + name) * 15}/leaf")
        self.assertIn("(cut)", self.sysalibi("events", "run").stdout)

    def test_paths_cross_the_mounts_of_another_namespace(self):
        require_root()
        self.write("real/file", "")
        script = "mkdir a; mount -t tmpfs none a; mkdir a/b; mount --bind real a/b; cat a/b/file"
        events = self.record("unshare", "--mount", "sh", "-ec", script)
        self.assertEqual(self.acts(events)[-1], ("read", "a/b/file"))

    def test_paths_start_at_a_changed_root(self):
        require_root()
        source = "import os; os.chroot('home'); os.chdir('/'); os.open('new', os.O_CREAT)"
        self.assertEqual(self.written(self.record(*python(source)))["path"], "/new")

    def test_an_unreadable_name_is_an_event_without_a_path(self):
        events = self.record(*python("import ctypes; ctypes.CDLL(None).unlink(None)"))
        (event,) = (e for e in events if e["kind"] == "delete")
        self.assertEqual((event.get("path"), event["error"]), (None, "EFAULT"))

    def test_other_processes_are_not_recorded(self):
        recorder = self.start_recording("sh", "-c", "echo; read _; echo > inside")
        recorder.stdout.readline()
        os.unlink(self.write("outside", ""))
        recorder.communicate("\n")
        self.assertEqual(self.acts(self.events("run")), [("write", "inside")])
