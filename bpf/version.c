#include "bpf/version.h"

#include <bpf/libbpf.h>

const char *loader_version(void)
{
    const char *version = libbpf_version_string();

    return version + (*version == 'v');
}
