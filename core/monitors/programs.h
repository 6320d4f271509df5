/* What the monitors know of the system's own programs. */
#pragma once

#include "core/link/tree.h"

enum habit {
    HABIT_LISTS = 1 << 0,      /* opens the folders that it is given, and no file */
    HABIT_SWEEPS = 1 << 1,     /* reads every file under a folder */
    HABIT_MIRRORS = 1 << 2,    /* copies each file of a folder to one of the same name */
    HABIT_FILTERS = 1 << 3,    /* can take the values out of a file of settings */
    HABIT_MAKES_KEYS = 1 << 4, /* what it writes may be a new key */
};

/*
 * Whether the program lies in /usr/bin, /bin or /usr/local/bin. One from elsewhere may be anything,
 * whatever its name, and has no habits. These two take a NULL path too.
 */
bool is_system_program(const char *path);
bool has_habit(const char *path, enum habit habit);

/* Whether it puts out only a checksum, a count, a signature, a certificate or a public key. */
bool is_digester(const struct image *image);

bool is_shell_image(const struct image *image);

/* Whether the arguments of a program that is no shell hold the name of the file. */
bool was_given(const struct image *image, const char *path);
