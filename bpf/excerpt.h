/*
 * An excerpt of the kernel's types. libbpf goes through all of them, over 100,000, for each
 * structure that the programs read. Given only those with the right names, it loads them far
 * sooner.
 */
#pragma once

#include "core/base/common.h"

struct btf;

/*
 * Writes, as raw BTF, each of the kernel's types that is named like one of `wanted`, and all that
 * it holds. Their pointers lead to void. Sets errno on failure.
 */
MUST_USE bool excerpt_write(int file, const struct btf *kernel, const struct btf *wanted);
