"""A clone is built with the kernel's BTF hidden, installed, packaged, and then removed."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ROOT, ProgramTest, unavailable
from harness.capture import require_capture
from harness.usage import VERSION

BTF = Path("/sys/kernel/btf")
UNSHARE = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]


def run(*words, **options):
    # The make that runs the tests must not pass its own settings on.
    options.setdefault("env", {name: value for name, value in os.environ.items()
                               if not name.startswith(("MAKE", "MFLAGS", "GIT_"))})
    done = subprocess.run(list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"{words}\n{done.stdout}\n{done.stderr}")
    return done.stdout


def hiding(folder):
    """The start of a command that finds the folder empty."""
    script = '[ ! -d "$0" ] || mount -t tmpfs none "$0" || exit; exec "$@"'
    return [*UNSHARE, "sh", "-c", script, folder]


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def clone_working_tree(scratch):
    """What a commit of everything would hold, with the objects that are already compiled."""
    origin, clone = scratch / "origin.git", scratch / "clone"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@test.invalid",
           "-c", "commit.gpgsign=false", "--git-dir", origin, "--work-tree", ROOT]
    run("git", "init", "--bare", origin)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--message", "Everything", cwd=ROOT)
    run("git", "clone", origin.as_uri(), clone)
    shutil.copytree(ROOT / "build/release", clone / "build/release")
    now = time.time()
    for path in (clone / "build").rglob("*"):
        os.utime(path, (now, now))
    return clone


class InstalledTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("dpkg-shlibdeps"):
            unavailable("needs dpkg-shlibdeps")
        if subprocess.run([*hiding(BTF), "true"], capture_output=True, check=False).returncode:
            unavailable("needs a mount namespace")
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="sysalibi-test-")))
        cls.prefix, cls.unpacked = scratch / "my prefix", scratch / "unpacked"
        clone = clone_working_tree(scratch)

        # Named, since make would not miss them beside the copied objects.
        skeletons = [f"build/generated/{source.relative_to(clone)}".replace(".bpf.c", ".skel.h")
                     for source in clone.glob("bpf/**/*.bpf.c")]
        cls.btf_seen = run(*hiding(BTF), "sh", "-c", f"ls {BTF} || :")
        cls.build_log = run(*hiding(BTF), "make", *skeletons, "install", f"PREFIX={cls.prefix}",
                            cwd=clone)

        stage = scratch / "stage"
        run("make", "install", f"DESTDIR={stage}", cwd=clone)
        cls.staged = files_under(stage)
        (stage / "usr/local/share/doc/sysalibi/mine").touch()
        run("make", "uninstall", f"DESTDIR={stage}", cwd=clone)
        cls.left = files_under(stage)

        package = run("make", "deb", cwd=clone).splitlines()[-1]
        cls.control = run("dpkg-deb", "--field", package)
        cls.contents = run("dpkg-deb", "--contents", package)
        run("dpkg-deb", "--extract", package, cls.unpacked)
        shutil.rmtree(clone)
        cls.programs = [cls.prefix / "bin/sysalibi", cls.unpacked / "usr/bin/sysalibi"]

    def installed(self, program, *words):
        return run(*hiding(ROOT), program, *words, cwd=self.folder, env=self.environment)

    def test_the_kernel_programs_build_without_btf(self):
        self.assertEqual(self.btf_seen, "")
        self.assertRegex(self.build_log, r"BPF +\S+/probes\.bpf\.o")

    def test_install_copies_everything_and_uninstall_removes_only_that(self):
        pages = {f"share/doc/sysalibi/docs/{page.name}" for page in ROOT.glob("docs/*.md")}
        expected = pages | {
            "bin/sysalibi", "share/man/man1/sysalibi.1", "share/doc/sysalibi/README.md",
            "share/bash-completion/completions/sysalibi", "share/zsh/site-functions/_sysalibi",
        }
        self.assertEqual(files_under(self.prefix), expected)
        self.assertEqual(self.staged, {f"usr/local/{name}" for name in expected})
        self.assertEqual(self.left, {"usr/local/share/doc/sysalibi/mine"})

    def test_the_package_names_what_it_needs_and_belongs_to_root(self):
        self.assertIn(f"Version: {VERSION}\n", self.control)
        self.assertRegex(self.control, r"Depends: .*libbpf\d \(>= .*libsqlite3-0")
        self.assertRegex(self.control, r"Recommends: .*bubblewrap")
        self.assertIn("./usr/share/man/man1/sysalibi.1.gz", self.contents)
        self.assertIn("./usr/share/zsh/vendor-completions/_sysalibi", self.contents)
        modes = ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")
        self.assertEqual({tuple(line.split()[:2]) for line in self.contents.splitlines()},
                         {(mode, "root/root") for mode in modes})

    def test_demo_runs_with_the_checkout_gone(self):
        expected = self.json("demo")
        self.assertTrue(expected)
        for program in self.programs:
            self.assertEqual(json.loads(self.installed(program, "demo", "--json")), expected)

    def test_record_runs_with_the_checkout_gone(self):
        require_capture()
        planted = self.write("planted", "text")
        for number, program in enumerate(self.programs):
            self.installed(program, "record", "--name", f"run-{number}", "--", "cat", planted)
            self.assertIn(("read", str(planted)),
                          [(e["kind"], e.get("path")) for e in self.events(f"run-{number}")])
