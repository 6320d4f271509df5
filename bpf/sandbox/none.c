#include "bpf/sandbox/kinds.h"

const struct sandbox_kind none_sandbox = {
    .name = "none",
    .summary = "no sandbox: the command can reach all that you can",
};
