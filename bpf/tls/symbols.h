/* Finds OpenSSL's functions in a program or library. */
#pragma once

#include "core/base/common.h"

enum ssl_function {
    SSL_READ,
    SSL_READ_EX,
    SSL_FREE,
    SSL_WRITE,
    SSL_WRITE_EX,
    SSL_FUNCTION_COUNT
};

/* Offsets in the file; 0 for a function that it lacks. */
struct ssl_symbols {
    size_t offsets[SSL_FUNCTION_COUNT];
};

/* False unless the file exports at least SSL_read and SSL_write. It may hold anything. */
bool ssl_symbols_find(int file, struct ssl_symbols *symbols);
