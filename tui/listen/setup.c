#include "tui/listen/setup.h"

#include <stdlib.h>

#include "bpf/sandbox/programs.h"
#include "tui/cli/output.h"

#define RUNTIME "runsc-sysalibi"
#define SHIM_FILE "/etc/containerd/" RUNTIME ".toml"
#define CRI_RUNTIME "plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes." RUNTIME

static const char containerd_runtime[] = "[" CRI_RUNTIME "]\n"
                                         "  runtime_type = \"io.containerd.runsc.v1\"\n"
                                         "[" CRI_RUNTIME ".options]\n"
                                         "  TypeUrl = \"io.containerd.runsc.v1.options\"\n"
                                         "  ConfigPath = \"" SHIM_FILE "\"\n";

/* In ASCII, so that it is safe to print. A JSON string is a TOML string too. */
static void add_json(struct buf *out, const json_t *value, size_t layout)
{
    char *text = json_dumps(value, JSON_ENSURE_ASCII | JSON_ENCODE_ANY | layout);

    buf_add_text(out, text ? text : "");
    out->failed |= !text;
    free(text);
}

static json_t *list_flags(const struct gvisor_port *port)
{
    json_t *flags = json_array();

    for (size_t i = 0; i < GVISOR_FLAG_COUNT; i++)
        json_push(&flags, json_sprintf("--%s=%s", port->flags[i].name, port->flags[i].value));
    return flags;
}

static json_t *describe_docker(const struct gvisor_port *port)
{
    char path[PATH_MAX];
    bool is_found = sandbox_find_program("runsc", "runsc", path, &(struct error){0});

    return json_pack("{s{s{ss so}}}", "runtimes", RUNTIME, "path", is_found ? path : "runsc",
                     "runtimeArgs", list_flags(port));
}

static json_t *describe_shim(const struct gvisor_port *port)
{
    struct buf text = {0};

    buf_add_text(&text, "[runsc_config]\n");
    for (size_t i = 0; i < GVISOR_FLAG_COUNT; i++) {
        json_t *value = json_string(port->flags[i].value);

        buf_printf(&text, "  %s = ", port->flags[i].name);
        add_json(&text, value, 0);
        buf_add_char(&text, '\n');
        json_decref(value);
    }

    json_t *shim = text.failed ? NULL : json_string(buf_text(&text));
    buf_free(&text);
    return shim;
}

static bool print_sections(const json_t *setup, struct error *err)
{
    struct buf text = {0};

    buf_add_text(&text,
                 "# Docker: merge into /etc/docker/daemon.json, restart the daemon, then use\n"
                 "# docker run --runtime=" RUNTIME ". runsc itself takes the runtimeArgs.\n");
    add_json(&text, json_object_get(setup, "docker"), JSON_INDENT(2));
    buf_printf(&text, "\n\n# containerd: save as " SHIM_FILE "\n%s\n",
               json_string_value(json_object_get(setup, "runsc_toml")));
    buf_printf(&text, "# and add to /etc/containerd/config.toml (version 2), then restart it\n%s\n",
               containerd_runtime);
    buf_add_text(&text, "# The pod-init-config, which `sysalibi listen gvisor` writes itself\n");
    add_json(&text, json_object_get(setup, "pod_init_config"), 0);
    buf_add_char(&text, '\n');

    bool ok = print_buf(&text, err);
    buf_free(&text);
    return ok;
}

bool setup_print(const struct gvisor_port *port, bool as_json, struct error *err)
{
    json_t *setup = json_object();

    json_put(&setup, "flags", list_flags(port));
    json_put(&setup, "docker", describe_docker(port));
    json_put(&setup, "runsc_toml", describe_shim(port));
    json_put(&setup, "containerd_toml", json_string(containerd_runtime));
    json_put(&setup, "pod_init_config", json_loads(port->session, 0, NULL));
    if (as_json || !setup)
        return print_json(setup, err);

    bool ok = print_sections(setup, err);
    json_decref(setup);
    return ok;
}
