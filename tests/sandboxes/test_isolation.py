"""What a command can and cannot reach from each sandbox."""

import socket

from sandboxes import common

# Prints the name of each trial that succeeds.
TRY = 'try() { name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "$name"; fi; }\n'


class Isolation:
    def listen(self):
        """A port on the host's loopback."""
        return self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]

    def test_it_reaches_only_what_it_was_given(self):
        self.case = self.workspace / "inside.case"
        self.environment["SYSALIBI_CASE"] = str(self.case)
        self.write("home/private.txt", "mine")
        self.write("elsewhere.txt", "not shared")
        self.write("readable/file", "lent")
        self.write("writable/file", "given")
        script = TRY + f"""
            try write-workspace touch made
            try write-home touch "$HOME/made"
            try write-tmp touch /tmp/{self.folder.name}-made
            try read-system cat /etc/passwd
            try read-lent grep lent {self.folder}/readable/file
            try write-given touch {self.folder}/writable/made
            try write-lent touch {self.folder}/readable/made
            try write-system test -w /usr -o -w /etc
            try read-real-home cat "$HOME/private.txt"
            try read-elsewhere cat {self.folder}/elsewhere.txt
            try read-case grep -q . inside.case inside.case-wal inside.case-shm
            try write-case sh -c 'echo spoilt >inside.case'
            try remove-case rm inside.case
            try find-sockets sh -c 'find /run /var/run -type s | grep .'
            try reach-host bash -c ': >/dev/tcp/127.0.0.1/{self.listen()}'
            exit 7
            """
        done = self.confine(script, "--share-read-only", self.folder / "readable",
                            "--share", self.folder / "writable", status=7)

        self.assertEqual(done.stdout.split(), ["write-workspace", "write-home", "write-tmp",
                                               "read-system", "read-lent", "write-given"])
        self.assertTrue((self.workspace / "made").exists())
        self.assertTrue((self.folder / "writable/made").exists())
        self.assertFalse((self.home / "made").exists())
        self.assertFalse(self.folder.with_name(f"{self.folder.name}-made").exists())
        self.assertIn(("sandbox", self.sandbox), [(remark["topic"], remark["value"]) for remark
                                                  in self.json("show", "run")["remarks"]])

    def test_a_workspace_that_cannot_be_used_runs_nothing(self):
        for self.workspace in (self.folder / "absent", self.write("file", ""), self.home, "/"):
            done = self.confine(f"touch {self.folder}/ran", status=1)
            self.assertIn(f"the sandbox {self.sandbox} did not start", done.stderr)
            self.assertIn("workspace", done.stderr)
        self.assertFalse((self.folder / "ran").exists())


common.for_each_sandbox(globals(), Isolation)
