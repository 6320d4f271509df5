/* The temporary folder that holds a sandbox's home, its /tmp and its launcher's files. */
#pragma once

#include "bpf/sandbox/sandbox.h"

/* Sets sandbox->folder. First removes the folders that this user's killed recorders left. */
MUST_USE bool private_folder_make(struct sandbox *sandbox, struct error *err);

/* With all that it holds. Does nothing if none was made. */
void private_folder_remove(struct sandbox *sandbox);
