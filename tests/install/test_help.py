"""--version, the examples in --help, suggestions, and the man page."""

import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing

from harness import PROGRAM, ROOT, ProgramTest, unavailable
from harness.usage import VERSION, all_help, flags_of, section


def invocations(example):
    """The words after each `sysalibi` in a line of shell."""
    lexer = shlex.shlex(example, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    found, words = [], None
    for word in lexer:
        if word == "sysalibi" and words is None:
            found.append(words := [])
        elif re.fullmatch(r"[|&;<>()]+", word):
            words = None
        elif words is not None:
            words.append(word)
    return found


class HelpTest(ProgramTest):
    def test_the_version_names_the_case_format_and_the_libraries(self):
        self.sysalibi("demo", "--case", self.case)
        with closing(sqlite3.connect(self.case)) as case:
            (case_format,) = case.execute("PRAGMA user_version").fetchone()
        lines = self.sysalibi("--version").stdout.splitlines()
        self.assertEqual(lines[:2], [f"sysalibi {VERSION}", f"case format {case_format}"])
        for library in ("SQLite", "libbpf", "ncurses", "jansson", "PCRE2", "zstd"):
            self.assertRegex("\n".join(lines), rf"(?m)^{library} \d+\.\d+")

    def test_every_command_has_examples_whose_flags_exist(self):
        self.assertIn("record", all_help())
        for name in all_help():
            with self.subTest(name):
                self.assertIn(f"Usage: sysalibi {name}", all_help()[name])
                shown = set()
                for example in section(name, "Examples"):
                    for words in invocations(example):
                        command = words[0] if words and words[0] in all_help() else ""
                        shown.add(command)
                        own = words[:words.index("--")] if "--" in words else words
                        used = {word.partition("=")[0] for word in own if word.startswith("--")}
                        self.assertLessEqual(used, set(flags_of(command)), example)
                self.assertIn(name, shown)

    def test_a_slip_gets_a_suggestion(self):
        for words, meant in [
            (["recrod", "--", "true"], "record"),
            (["lsit", "--json"], "list"),
            (["budgte", "--help"], "budget"),
            (["--case", "x", "Show"], "show"),
            (["vis"], "visibility"),
            (["help"], "--help"),
            (["--verison"], "--version"),
            (["list", "--datset=x"], "--dataset"),
            (["list", "--data", "x"], "--dataset"),
            (["list", "-json"], "--json"),
        ]:
            done = self.sysalibi(*words, status=2)
            self.assertIn(f"did you mean {meant}?", done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_word_that_is_like_nothing_gets_none(self):
        for words in (["frobnicate"], ["x" * 200], [""], ["list", "--frobnicate"], ["list", "-x"]):
            self.assertNotIn("did you mean", self.sysalibi(*words, status=2).stderr)

    def test_a_file_opens_as_a_log_though_its_name_is_like_a_command(self):
        self.write("lsit", "trajectory,score\nonly-run,5\n")
        self.assertIn("only-run", self.sysalibi("lsit").stdout)

    def test_the_man_page_has_no_warnings_and_holds_all_the_help(self):
        source = subprocess.check_output(
            [ROOT / "packaging/make-manual", PROGRAM, VERSION, "/a-b c&d|e"], text=True)
        done = subprocess.run(
            [shutil.which("groff") or unavailable("needs groff"),
             "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=80n"],
            input=source, capture_output=True, encoding="utf-8", check=True)
        self.assertEqual(done.stderr, "")
        page = " ".join(done.stdout.split())
        self.assertIn("/a-b c&d|e/README.md", page)
        for name in all_help():
            for heading in ("Flags", "Examples"):
                for line in section(name, heading):
                    self.assertTrue(" ".join(line.split()) in page, line)
