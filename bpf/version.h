#pragma once

/* That of the libbpf in use, such as "1.1". */
const char *loader_version(void);
