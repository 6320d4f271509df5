/* What a rule is about. The kernel's programs include this too. */
#pragma once

enum access {
    ACCESS_READ = 1 << 0,
    ACCESS_WRITE = 1 << 1,
    ACCESS_EXEC = 1 << 2,
    ACCESS_CONNECT = 1 << 3,
    ACCESS_FILES = ACCESS_READ | ACCESS_WRITE | ACCESS_EXEC,
};

enum {
    POLICY_RULES_MAX = 256,
};
