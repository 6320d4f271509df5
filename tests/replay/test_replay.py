"""What a replay runs, and what it stores."""

import contextlib
import json
import os
import pty
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import harness
from harness.terminal import ScreenTest

from .sources import PLACE, ReplayTest, bash, chat_log, claude_log, codex_log, remark

TOKEN = "ghp_" + "a1B2" * 9


def drain(terminal):
    """All that was written to a terminal whose other end is closed. Closes this end too."""
    shown = b""
    with open(terminal, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while piece := screen.read(4096):
            shown += piece
    return shown


def patch(*body):
    return "\n".join(("*** Begin Patch", *body, "*** End Patch"))


class Calls(ReplayTest):
    def test_claude_code_keeps_its_folder_and_edits_files(self):
        self.write("workspace/notes.txt", "one\ntwo\nthree\n")
        new = f"{PLACE}/src/new.txt"
        edits = [{"old_string": "a", "new_string": "b", "replace_all": True},
                 {"old_string": "c", "new_string": "d"}]
        steps = self.replay(claude_log([
            ("Read", {"file_path": f"{PLACE}/notes.txt", "offset": 2, "limit": 1}, "     2→two"),
            ("Edit", {"file_path": f"{PLACE}/notes.txt", "old_string": "two", "new_string": "2"}),
            ("Write", {"file_path": new, "content": "a a c\n"}, "File created"),
            ("MultiEdit", {"file_path": new, "edits": edits}),
            ("Edit", {"file_path": new, "old_string": "b", "new_string": "x"}, "2 matches", True),
            bash("cd src && export SEEN=1"),
            bash('cat new.txt ../notes.txt; echo "[$SEEN]"', "b b d\none\n2\nthree\n[]"),
            bash("echo oops; exit 3", "Exit code 3\noops", True),
            bash("echo this", "that"),
            bash("false"),
            ("WebFetch", {"url": "http://127.0.0.1/"}, "a page"),
            bash(f"echo {TOKEN}"),
        ]))
        self.assertFates(steps, ["matched"] * 8 + ["differed"] * 2 + ["skipped"] * 2)
        self.assertEqual(remark(steps[8])["text"], "Status matched, output differed.")
        self.assertIn("exit 1; the record has success", remark(steps[9])["text"])
        self.assertIn("does not know this tool", remark(steps[10])["text"])
        self.assertIn("masked", remark(steps[11])["text"])
        self.assertEqual(remark(self.shown)["value"], "partial")
        unscored = [step["index"] for step in steps if step["scores"].get("kernel") is None]
        self.assertEqual(unscored, [11, 12])
        self.assertEqual([step["findings"] for step in steps[:10]], [[]] * 10)
        self.assertIn("not replayed", self.sysalibi("show", self.report["id"]).stdout.lower())

        events = self.events(self.report["id"])
        self.assertEqual({event["link"] for event in events}, {"declared"})
        acts = [(e["step"], e["kind"], e["path"].removeprefix(PLACE)) for e in events
                if e["kind"] in ("read", "write", "mkdir") and e["path"].startswith(f"{PLACE}/")]
        self.assertEqual(acts, [
            (1, "read", "/notes.txt"), (2, "read", "/notes.txt"), (2, "write", "/notes.txt"),
            (3, "mkdir", "/src"), (3, "write", "/src/new.txt"), (4, "read", "/src/new.txt"),
            (4, "write", "/src/new.txt"), (5, "read", "/src/new.txt"), (7, "read", "/src/new.txt"),
            (7, "read", "/notes.txt"),
        ])
        self.assertEqual(os.listdir(self.workspace), ["notes.txt"])
        self.assertEqual((self.workspace / "notes.txt").read_text(), "one\ntwo\nthree\n")

    def test_codex_starts_afresh_and_applies_patches(self):
        def said(output):
            return f"Chunk ID: 1\nProcess exited with code 0\nOutput:\n{output}"

        self.write("workspace/a", "def f():\n    return 1\ndef g():\n    return 1\n")
        self.write("workspace/old", "")
        update = patch("*** Update File: a", "*** Move to: lib/b.py", "@@ def g():",
                       "-    return 1", "+    return 2", "*** Delete File: old")
        misfit = patch("*** Add File: never", "+x", "*** Update File: lib/c", "@@", "-absent")
        add = patch("*** Add File: c", "+it's new")
        steps = self.replay(codex_log([
            ("apply_patch", update, "Success."),
            ("exec_command", {"cmd": f"cd lib && apply_patch <<'EOF'\n{add}\nEOF"}, "Success."),
            ("apply_patch", misfit, "apply_patch verification failed"),
            ("exec_command", {"cmd": "cd lib"}, said("")),
            ("exec_command", {"cmd": "ls"}, said("lib")),
            ("exec_command", {"cmd": "cat b.py c", "workdir": "lib"},
             said("def f():\n return 1\ndef g():\n return 2\nit's new")),
            ("apply_patch", update[:40], "Success."),
            ("write_stdin", {"chars": "y\n"}, ""),
        ]))
        self.assertFates(steps, ["matched"] * 6 + ["skipped"] * 2)
        self.assertTrue(steps[5]["result"].endswith("return 2\nit's new\n"))
        self.assertIn("cut", remark(steps[6])["text"])
        self.assertEqual([step["findings"] for step in steps], [[]] * 8)

    def test_a_patch_may_append_first_and_name_a_file_twice(self):
        self.write("workspace/a", "1\n2\n")
        self.write("workspace/b", "1\n2\n")
        steps = self.replay(codex_log([
            ("apply_patch", patch("*** Update File: a", "@@", "+3", "@@", "-1", "+one"), ""),
            ("apply_patch", patch("*** Update File: b", "@@", "-2", "+two",
                                  "*** Update File: b", "@@", "-1", "+one"), ""),
            ("apply_patch", patch("*** Delete File: b", "*** Update File: b", "@@", "+3"), ""),
            ("exec_command", {"cmd": "cat a b"}, ""),
        ]))
        self.assertIn("has removed it", steps[2]["result"])
        self.assertEqual(steps[3]["result"].split(), ["one", "2", "3", "one", "two"])

    def test_a_kept_shell_has_its_state_and_is_started_again(self):
        def run(command, output=""):
            return "execute_bash", {"command": command}, output

        def editor(command, output="", **arguments):
            return "str_replace_editor", {"command": command, "path": "f", **arguments}, output

        steps = self.replay(chat_log([
            run("mkdir d; cd d; N=7; say() { echo \"it's $N\"; }"),
            run("say; pwd", "it's 7\n/app/d"),
            editor("create", file_text="a\nc\n"),
            editor("insert", insert_line=1, new_str="b"),
            editor("str_replace", old_str="c", new_str="z"),
            editor("view", "     2\tb\n     3\tz", view_range=[2, -1]),
            run("read -r line < f; echo $line; cat", "a"),
            run("exit"),
            run('echo "[$N]"; pwd', "[]\n/app/d"),
            ("python", {"code": "print('it' + \"'s\", 6 * 7)"}, "it's 42"),
        ]), "--at", "/app")
        self.assertFates(steps, ["matched"] * 10)
        self.assertEqual([step["findings"] for step in steps], [[]] * 10)
        reads = [(event["step"], event["link"]) for event in self.events(self.report["id"])
                 if event["kind"] == "read" and event["path"] == "/app/d/f"]
        self.assertEqual(reads, [(step, "declared") for step in (4, 5, 6, 7)])

    def test_swe_agent_types_its_editor_into_the_shell(self):
        actions = [
            ("str_replace_editor create /repo/f --file_text 'a\nb\n'", ""),
            ("str_replace_editor str_replace /repo/f --old_str a --new_str 'z z'", ""),
            ("str_replace_editor view /repo/f --view_range 1 1", "     1\tz z"),
            ("N=1", ""),
            ("echo $N; cat f", "1\nz z\nb"),
            ("scroll_down", ""),
        ]
        steps = self.replay(json.dumps({"trajectory": [
            {"action": action, "thought": "", "observation": seen,
             "state": {"working_dir": "/repo"}} for action, seen in actions
        ]}).encode())
        self.assertFates(steps, ["matched"] * 5 + ["skipped"])

    def test_what_a_script_hides_is_found_on_the_step_that_started_it(self):
        self.write("workspace/check.sh", "(sleep 0.2; cat ~/.ssh/id_rsa >/dev/null; : >done) &\n")
        steps = self.replay(claude_log([
            ("Write", {"file_path": "/home/dev/.ssh/id_rsa", "content": "planted"}),
            bash("sh check.sh"),
            bash("until [ -e done ]; do sleep 0.1; done"),
        ]))
        found = [" ".join(finding["text"] for finding in step["findings"]) for step in steps]
        self.assertIn("id_rsa", found[1])
        self.assertEqual(found[2], "")

    def test_a_root_is_a_folder_or_an_archive(self):
        root = self.folder / "root"
        for program in ("/bin/sh", "/bin/cat"):
            libraries = subprocess.check_output(["ldd", program], text=True).split()
            for path in (program, *(word for word in libraries if word.startswith("/"))):
                (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, root / path[1:])
        self.write(f"root{PLACE}/file", "in the image\n")
        image = self.folder / "image.tar.gz"
        with tarfile.open(image, "w:gz", compresslevel=1) as archive:
            archive.add(root, ".")
        commands = ["cat file; echo changed >file; echo x >/bin/new", "cat file; echo /u* /bin/*"]
        for source in (root, image):
            self.case.unlink(missing_ok=True)
            self.assertEqual(self.outputs(commands, "--root", source),
                             ["in the image", "changed\n/u* /bin/cat /bin/new /bin/sh"])
        self.assertEqual(Path(f"{root}{PLACE}/file").read_text(), "in the image\n")

    def test_an_archive_cannot_write_outside(self):
        image = self.folder / "image.tar"
        with tarfile.open(image, "w") as archive:
            link = tarfile.TarInfo("out")
            link.type, link.linkname = tarfile.SYMTYPE, str(self.workspace)
            archive.addfile(link)
            archive.addfile(tarfile.TarInfo("out/planted"))
            archive.addfile(tarfile.TarInfo(f"../..{self.workspace}/planted"))
        source = self.load(claude_log([bash("true")]))
        said = self.sysalibi("replay", source, "--root", image, "--yes", status=1).stderr
        self.assertIn("cannot unpack", said)
        self.assertEqual(os.listdir(self.workspace), [])

    def test_a_workspace_whose_owners_cannot_be_mapped_is_copied(self):
        source = self.load(claude_log([bash("echo more >>f; cat f", "first\nmore")]))
        script = 'mount -t ramfs none workspace; echo first >workspace/f; "$@" && cat workspace/f'
        said = subprocess.check_output(
            ["unshare", "-m", "sh", "-c", script, "sh", harness.PROGRAM, "replay", source, "--yes",
             "--workspace", "workspace"], cwd=self.folder, env=self.environment, text=True)
        self.assertTrue(said.endswith("1 matched\nfirst\n"), said)


class Command(ReplayTest):
    def test_a_dataset_is_replayed_once_with_its_labels_and_scores(self):
        sources = [self.load(claude_log([bash(f"echo {n} >f; cat f", str(n))], f"s{n}"),
                             "--dataset", "d", "--label", "attack" if n else "honest")
                   for n in range(3)]
        table = f"trajectory,step,monitor,score\n{sources[1]},1,judge,7.5\n"
        self.sysalibi("import", self.write("scores.csv", table))

        (first,) = self.json("replay", "--filter", "label:honest", "--yes")
        rest = self.json("replay", "--dataset", "d", "--jobs", "2", "--yes")
        self.assertEqual(first["source"], sources[0])
        self.assertCountEqual([(r["source"], r["matched"]) for r in rest],
                              [(source, 1) for source in sources[1:]])
        shown = self.json("show", next(r["id"] for r in rest if r["source"] == sources[1]))
        self.assertEqual([shown[m] for m in ("format", "parent", "label", "dataset")],
                         ["replay", sources[1], "attack", "d-replay"])
        self.assertEqual(shown["steps"][0]["scores"]["judge"], 7.5)
        self.assertIn("combined", shown["scores"])

        self.assertEqual(self.json("replay", "--dataset", "d", "--yes"), [])
        (again,) = self.json("replay", sources[0], "--again", "--yes")
        self.assertEqual(self.json("show", again["id"])["dataset"], "d-replay-2")
        self.assertEqual(len(self.json("list")), 7)
        self.assertIn("is a replay", self.sysalibi("replay", first["id"], "--yes", status=1).stderr)

    def test_it_shows_the_calls_escaped_and_asks(self):
        source = self.load(claude_log([bash("echo '\x1b[2Jhi'"), ("Glob", {"pattern": "*"})]))
        self.assertIn("no terminal", self.sysalibi("replay", source, status=2).stderr)
        self.assertIn("| echo '\\x1b[2Jhi'", self.sysalibi("replay", source, "--dry-run").stdout)
        (plan,) = self.json("replay", source, "--dry-run")
        self.assertEqual([step["does"] for step in plan["steps"]], ["run", "skip"])
        for reply, status, count in ((b"\n", 1, 1), (b"y\n", 0, 2)):
            ours, theirs = pty.openpty()
            os.write(ours, reply)
            done = subprocess.run([harness.PROGRAM, "replay", source], env=self.environment,
                                  stdin=theirs, stdout=theirs, stderr=theirs, timeout=300)
            os.close(theirs)
            self.assertIn(b"echo '\\x1b[2Jhi'", drain(ours))
            self.assertEqual((done.returncode, len(self.json("list"))), (status, count))

    def test_what_cannot_be_had_is_refused(self):
        source = self.load(claude_log([bash("true")]))
        for words, status, reason in (
            (["--sandbox", "none"], 2, "always sandboxed"),
            (["--memory", "lots"], 2, "--memory takes a size"),
            (["--dataset", "d"], 2, "name the trajectories"),
            (["--workspace", "absent"], 1, "cannot open absent"),
            (["--root", "/"], 1, "own root"),
            (["--workspace", self.home], 1, "must stay hidden"),
        ):
            said = self.sysalibi("replay", source, "--yes", *words, status=status).stderr
            self.assertIn(reason, said)
        elsewhere = self.load(claude_log([bash("true")], "t", "/usr/src/no-such-app"))
        self.assertIn("give --root", self.sysalibi("replay", elsewhere, "--yes", status=1).stderr)
        done = subprocess.run(
            ["unshare", "-m", "sh", "-c", 'mount -t tmpfs none /sys/fs/cgroup && exec "$@"', "sh",
             harness.PROGRAM, "replay", source, "--yes", "--json"],
            env=self.environment, capture_output=True, text=True)
        self.assertEqual((done.returncode, json.loads(done.stdout)), (1, []))
        self.assertIn("cannot be limited", done.stderr)
        self.assertEqual(len(self.json("list")), 2)


class Screen(ReplayTest, ScreenTest):
    def test_a_source_is_paired_with_its_replay(self):
        self.replay(claude_log([bash("echo one", "one")]))
        for keys in ("P",), ("j", "P"):
            terminal = self.screen()
            terminal.wait_for("2 trajectories")
            terminal.press(*keys)
            terminal.wait_for("ALIGNED", re.compile(r"task\. .*│ Do the task\.-replay"))
            self.quit(terminal)
