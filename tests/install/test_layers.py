"""scripts/check-layers, which `make lint` runs, fails for each kind of breach."""

import subprocess

from harness import ROOT, ProgramTest

ALLOWED = {
    "core/case/query.h": "#include <sqlite3.h>\n",
    "core/case/rows.h": '#include "core/case/query.h"\n',
    "core/case/read.c": 'query("SELECT 1");\n',
    "core/base/buf.c": '#include "core/base/buf.h"\n',
    "bpf/probes.c": '#include <bpf/libbpf.h>\n#include "core/base/buf.h"\n#include <termios.h>\n',
    "importers/a.c": '#include "importers/a.h"\nputs("select a file");\n',
    "tui/main.c": '#include <curses.h>\n#include "bpf/probes.h"\n#include "importers/a.h"\n',
}

BREACHES = [
    ("core/base/x.c", '#include "tui/cli/command.h"'),
    ("core/base/x.h", '#  include "bpf/capture.h"'),
    ("core/base/x.c", "#include <importers/format.h>"),
    ("core/base/x.c", '#include "core/../tui/main.h"'),
    ("bpf/x.c", '#include "importers/format.h"'),
    ("importers/x.c", '#include "bpf/capture.h"'),
    ("tui/x.c", '#include "tests/support/unit.h"'),
    ("core/case/x.c", "#include <curses.h>"),
    ("bpf/x.c", "#include <ncursesw/ncurses.h>"),
    ("tui/x.c", "#include <bpf/libbpf.h>"),
    ("tui/x.c", '#include "bpf/kernel/probes.skel.h"'),
    ("tui/x.c", "#include <sqlite3.h>"),
    ("core/base/x.c", '#include "core/case/rows.h"'),
    ("importers/x.c", "sqlite3_step(statement);"),
    ("core/base/x.c", 'run("SELECT name FROM steps");'),
    ("tui/x.sql", "CREATE VIEW steps AS"),
]


class LayersTest(ProgramTest):
    def check(self, project):
        return subprocess.run([ROOT / "scripts/check-layers", project], capture_output=True,
                              text=True, check=False)

    def test_each_breach_fails_and_is_named(self):
        for name, text in ALLOWED.items():
            self.write(name, text)
        done = self.check(self.folder)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for name, line in BREACHES:
            path = self.write(name, f"\n{line}\n")
            done = self.check(self.folder)
            self.assertEqual(done.returncode, 1, line)
            self.assertIn(f"{name}:2:{line}", done.stderr)
            path.unlink()

    def test_a_folder_that_is_not_the_project_fails(self):
        self.assertNotEqual(self.check(self.folder).returncode, 0)
