/* Include this before a generated skeleton. */
#pragma once

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

/* Declared again, since the static analyser assumes that no system header's function frees. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);
