#include "tui/cli/version.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <curses.h>
#include <http_parser.h>
#include <pcre2.h>
#include <protobuf-c/protobuf-c.h>
#include <sodium.h>
#include <zlib.h>
#include <zstd.h>

#include "bpf/version.h"
#include "core/base/version.h"
#include "core/case/case.h"
#include "tui/cli/output.h"

static void add_libraries(struct buf *out)
{
    unsigned long http = http_parser_version();
    char pcre2[64];

    buf_printf(out, "SQLite %s\n", case_engine_version());
    buf_printf(out, "libbpf %s\n", loader_version());
    buf_printf(out, "%s\n", curses_version());
    buf_printf(out, "jansson %s\n", jansson_version_str());
    if (pcre2_config(PCRE2_CONFIG_VERSION, pcre2) > 0)
        buf_printf(out, "PCRE2 %s\n", pcre2);
    buf_printf(out, "libsodium %s\n", sodium_version_string());
    buf_printf(out, "zstd %s\n", ZSTD_versionString());
    buf_printf(out, "zlib %s\n", zlibVersion());
    buf_printf(out, "protobuf-c %s\n", protobuf_c_version());
    buf_printf(out, "http-parser %lu.%lu.%lu\n", http >> 16, (http >> 8) & 0xff, http & 0xff);
}

bool version_print(struct error *err)
{
    struct buf out = {0};

    buf_printf(&out, "sysalibi " SYSALIBI_VERSION "\ncase format %d\n", case_format_version());
    add_libraries(&out);
    return print_and_free(&out, err);
}
