/* A bundle as the OCI runtime specification has it: a root folder and a config.json. */
#pragma once

#include <jansson.h>

#include "bpf/sandbox/sandbox.h"

struct oci_process {
    const char *const *argv; /* these two end with NULL */
    const char *const *environment;
    uid_t uid;
    gid_t gid;
};

/*
 * Makes the root, and returns a configuration with the sandbox's mounts and namespaces, and no
 * capabilities. The caller may change it before oci_write.
 */
MUST_USE json_t *oci_describe(struct sandbox *sandbox, const struct oci_process *process,
                              struct error *err);

/* Releases the configuration. Returns the bundle's folder, or NULL. */
MUST_USE const char *oci_write(struct sandbox *sandbox, json_t *config, struct error *err);

/* A name for the container that no other running one has. */
const char *oci_name(const struct sandbox *sandbox);
