/* Sending requests to an OpenTelemetry collector, as OTLP/HTTP's specification says. */
#pragma once

#include "core/external/http.h"

struct collector {
    struct http *http;
    int64_t retries;
    int64_t accepted; /* spans */
    int64_t rejected;
};

/*
 * An address with no path gains /v1/traces. Headers come from OpenTelemetry's variables, and no
 * error quotes them. Close it with http_close, also after a failure.
 */
MUST_USE bool collector_open(struct collector *collector, const char *url, struct error *err);

/* A request of which the collector rejects only some spans is no failure: they are counted. */
MUST_USE bool collector_send(struct collector *collector, struct bytes request, int64_t spans,
                             struct error *err);
