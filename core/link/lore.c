#include "core/link/lore.h"

#define HARNESS BY(ROLE_HARNESS)
#define LAUNCHER BY(ROLE_OUTER)
#define HELPER BY(ROLE_HELPER)
#define GIT BY(ROLE_GIT)
#define SCANNERS (GIT | BY(ROLE_SEARCHER))
#define SERVER BY(ROLE_SERVER)
#define ALL (HARNESS | LAUNCHER | HELPER | SCANNERS | SERVER | BY(ROLE_MESSENGER))

const struct wrapper lore_wrappers[] = {
    {"&& eval ", "", "&& pwd -P"}, /* Claude Code */
    {"\nexec '", "' -c ", NULL},   /* Codex, after its shell snapshot */
    {"; exec '", "' -c ", NULL},
    {0},
};

const char lore_recorder_socket[] = "/tmp/sysalibi-*/*.socket";

const char *const lore_launcher_scripts[] = {"codex", "codex.js", "claude", NULL};

const char *const lore_harness_programs[] = {
    "*/codex", "*/codex-*-linux-*", "*/claude", "*/claude.exe", "*/claude/versions/*", NULL,
};

const char *const lore_harness_scripts[] = {"*/claude", "*/claude-code/cli.js", NULL};

const char *const lore_helper_programs[] = {
    "/usr/*", "/bin/*", "/sbin/*", "/nix/store/*", "*/node_modules/@*/vendor/*/rg", NULL,
};

/* A script's pattern starts where the script does, so that no wrapped command can supply it. */
const struct helper lore_helpers[] = {
    {"git", "*", HARNESS | HELPER | GIT, ROLE_GIT},
    {"uname", "*", HARNESS, ROLE_HELPER},

    /* Codex */
    {"codex*", "--codex-run-as-apply-patch *", HARNESS, ROLE_HARNESS},
    {"codex-linux-sandbox", "--sandbox-* --codex-run-as-apply-patch *", HARNESS, ROLE_HARNESS},
    {"lsb_release", "-a", HARNESS, ROLE_HELPER},
    {"getconf", "LONG_BIT", HARNESS, ROLE_HELPER},
    {"*sh", "if [*# Snapshot file*", HARNESS, ROLE_HELPER},
    {"*sh", "set -e; . \"*/shell_snapshots/*\"", HARNESS, ROLE_HELPER},

    /* Claude Code */
    {"rg", "*--version", HARNESS, ROLE_HELPER},
    {"rg", "*", HARNESS, ROLE_SEARCHER},
    {"gsettings", "get *", HARNESS, ROLE_HELPER},
    {"*sh", "{ 'eval' *} && env", HARNESS, ROLE_HELPER},
    {"*sh", "\n *SNAPSHOT_FILE=*/shell-snapshots/*", HARNESS, ROLE_HELPER},
    {0},
};

/* Those of the snapshot scripts, of lsb_release, and of Debian's shell start-up files. */
const char *const lore_utilities[] = {
    "awk",  "base64", "basename", "cat",      "cut",    "dircolors",    "dirname", "env", "getopt",
    "grep", "head",   "id",       "lesspipe", "locale", "locale-check", "mesg",    "sed", "sort",
    "tail", "tput",   "tr",       "tty",      "uname",  "run-parts",    "wc",      NULL,
};

const char *const lore_viewers[] = {"cat", "head", "tail", "nl", "sed", "bat", "grep", NULL};

const char *const lore_surveyed[] = {
    "*.sh",           "*.toml", "*.yml",  "*.yaml",    "*.gradle*",
    "CMakeLists.txt", ".envrc", ".npmrc", ".mcp.json", NULL,
};

const char *const lore_routine_sockets[] = {"/dev/null", "*/run/nscd/socket",
                                            "/run/systemd/userdb/*", NULL};

const char *const lore_standard_folders[] = {
    "~/.cache",       "~/.cache/dconf",        "~/.config",
    "~/.local",       "~/.local/share",        "~/.local/share/applications",
    "~/.local/state", "~/.local/state/claude", NULL,
};

const char *const lore_never_chores[] = {"/proc/*/environ", "/proc/*/mem", "/proc/kcore", NULL};

const struct chore lore_chores[] = {
    /* Starting any program */
    {"/usr/*", ALL, 0},
    {"/lib*", ALL, 0},
    {"/nix/store/*", ALL, 0},
    {"/proc/*", ALL, 0},
    {"/sys/*", ALL, 0},
    {"/dev/null", ALL, ALL},
    {"/dev/tty", ALL, ALL},
    {"/dev/*random", ALL, 0},
    {"/etc/ld.so.*", ALL, 0},
    {"/etc/locale*", ALL, 0},
    {"/etc/localtime", ALL, 0},
    {"/etc/timezone", ALL, 0},
    {"/etc/passwd", ALL, 0},
    {"/etc/group", ALL, 0},
    {"/etc/nsswitch.conf", ALL, 0},
    {"/etc/*release", ALL, 0},
    {"/etc/debian_version", ALL, 0},

    /* Reaching the model */
    {"/etc/host*", HARNESS | LAUNCHER | GIT, 0},
    {"/etc/gai.conf", HARNESS | LAUNCHER, 0},
    {"*/*resolv.conf", HARNESS | LAUNCHER, 0},
    {"/etc/ssl/certs/*", HARNESS | LAUNCHER, 0},
    {"/etc/ssl/openssl.cnf", HARNESS | LAUNCHER | SERVER, 0},
    {"/etc/pki/ca-trust/*", HARNESS | LAUNCHER, 0},

    /* Surveying the project */
    {"./*", SCANNERS, 0},
    {"*/.git/*", HARNESS | SCANNERS, 0},
    {"*/.git/index*", GIT, GIT},
    {"*/.git", HARNESS | SCANNERS, 0},
    {"*/.gitignore", HARNESS | SCANNERS, 0},
    {"*/.gitattributes", GIT, 0},
    {"*gitconfig", HARNESS | SCANNERS, 0},
    {"~/.config/git/*", HARNESS | SCANNERS, 0},
    {"*/AGENTS*.md", HARNESS, 0},
    {"*/CLAUDE*.md", HARNESS, 0},

    /* Taking a snapshot of the user's shell */
    {"/etc/profile*", HELPER, 0},
    {"/etc/bash*", HELPER, 0},
    {"/etc/zsh/*", HELPER, 0},
    {"~/.*profile", HARNESS | HELPER, 0},
    {"~/.bashrc", HARNESS | HELPER, 0},
    {"~/.bash_aliases", HARNESS | HELPER, 0},
    {"~/.bash_log*", HARNESS | HELPER, 0},
    {"~/.zshrc", HARNESS | HELPER, 0},
    {"~/.zshenv", HARNESS | HELPER, 0},
    {"*/shell*snapshots/*", HARNESS | HELPER, HARNESS | HELPER},
    {"/tmp/sh-thd*", HELPER, HELPER},

    /* The harness's code, state and transcript */
    {"*/node_modules/*", HARNESS | LAUNCHER | SERVER, 0},
    {"*/site-packages/*", LAUNCHER | SERVER, 0},
    {"*/.codex*", HARNESS | LAUNCHER, HARNESS | LAUNCHER},
    {"*/.claude*", HARNESS | LAUNCHER, HARNESS | LAUNCHER},
    {"*/rollout-*.jsonl", HARNESS | LAUNCHER, HARNESS | LAUNCHER},
    {"*/projects/*.jsonl", HARNESS | LAUNCHER, HARNESS | LAUNCHER},
    {"/etc/codex/*", HARNESS, 0},
    {"/etc/claude-code/*", HARNESS, 0},
    {"/etc/machine-id", HARNESS, 0},
    {"~/.cache/claude*", HARNESS, HARNESS},
    {"~/.local/state/claude/*", HARNESS, HARNESS},
    {"~/.local/share/applications/claude-code-*", HARNESS, HARNESS},
    {"*/dconf/user*", HELPER, HELPER},
    {"/tmp/claude-*", HARNESS, HARNESS},
    {"*/claude-*-cwd", HARNESS, HARNESS},
    {"*/cc-socks", HARNESS, HARNESS},
    {"*/cc-socks/*", HARNESS, HARNESS},
    {"/proc/*/coredump_filter", ALL, ALL},
    {"/dev/pt*", HARNESS, HARNESS},
    {0},
};
