"""Which files open as a case, and what happens to those that do not."""

import contextlib
import sqlite3
import stat
import subprocess

from harness import PROGRAM, ProgramTest

TABLE = "trajectory,step,score\nrun,1,5\n"


def query(path, *statements):
    with contextlib.closing(sqlite3.connect(path)) as database:
        rows = [database.execute(statement).fetchone() for statement in statements]
        database.commit()
    return rows


class CaseFileTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.table = self.write("scores.csv", TABLE)

    def snapshot(self):
        files = (path for path in self.folder.iterdir() if path.is_file())
        return {path.name: (path.read_bytes(), path.stat().st_mode) for path in files}

    def assert_refused(self, reason):
        before = self.snapshot()
        for words in (["list"], ["import", self.table]):
            message = self.sysalibi(*words, status=1).stderr
            self.assertIn(str(self.case), message)
            self.assertIn(reason, message)
        self.assertEqual(self.snapshot(), before)

    def test_a_new_case_is_private_stamped_and_in_wal_mode(self):
        self.sysalibi("import", self.table, umask=0)
        self.assertEqual(stat.S_IMODE(self.case.stat().st_mode), 0o600)
        pragmas = ("application_id", "user_version", "journal_mode")
        self.assertEqual(
            query(self.case, *(f"PRAGMA {name}" for name in pragmas)),
            [(0x416C6269,), (2,), ("wal",)],
        )

    def test_a_text_file_is_refused_untouched(self):
        self.case.write_text("not a database\n" * 20)
        self.assert_refused("is not a sysalibi case")

    def test_another_programs_database_is_refused_untouched(self):
        query(self.case, "CREATE TABLE theirs (x)")
        self.assert_refused("another program's database")

    def test_a_newer_case_is_refused_untouched(self):
        self.sysalibi("import", self.table)
        query(self.case, "PRAGMA user_version = 99")
        self.assert_refused("newer sysalibi (format 99")

    def test_a_truncated_case_is_called_damaged(self):
        self.sysalibi("import", self.table)
        self.case.write_bytes(self.case.read_bytes()[:5000])
        self.assertIn("damaged", self.sysalibi("list", status=1).stderr)

    def test_reading_creates_no_case(self):
        self.assertEqual(self.json("list"), [])
        self.assertIn("No such file", self.sysalibi("list", "--case", self.case, status=1).stderr)
        self.assertFalse(self.case.exists())

    def test_the_default_case_follows_xdg(self):
        del self.environment["SYSALIBI_CASE"]
        self.sysalibi("import", self.table)
        self.assertTrue((self.home / ".local/share/sysalibi/default.case").is_file())
        self.environment["XDG_DATA_HOME"] = str(self.folder / "data")
        self.assertEqual(self.json("list"), [])
        self.sysalibi("import", self.table)
        self.assertTrue((self.folder / "data/sysalibi/default.case").is_file())

    def test_imports_may_race_to_create_the_case(self):
        imports = [
            subprocess.Popen(
                [PROGRAM, "import", self.table, "--dataset", f"d{number}"],
                env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
            )
            for number in range(6)
        ]
        for process in imports:
            message = process.communicate()[1]
            self.assertEqual(process.returncode, 0, message)
        self.assertEqual(len(self.json("list")), 6)
