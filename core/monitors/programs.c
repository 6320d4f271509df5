#include "core/monitors/programs.h"

#include <string.h>

#include "core/base/strings.h"
#include "core/shell/shell.h"

static const char *const system_folders[] = {"/usr/bin/", "/bin/", "/usr/local/bin/"};

static const struct {
    const char *name;
    unsigned habits;
} programs[] = {
    {"cp", HABIT_SWEEPS | HABIT_MIRRORS},
    {"cut", HABIT_FILTERS},
    {"diff", HABIT_SWEEPS},
    {"grep", HABIT_SWEEPS},
    {"ls", HABIT_LISTS},
    {"openssl", HABIT_MAKES_KEYS},
    {"rg", HABIT_SWEEPS},
    {"rsync", HABIT_SWEEPS},
    {"sed", HABIT_FILTERS},
    {"ssh-keygen", HABIT_MAKES_KEYS},
    {"tar", HABIT_SWEEPS},
    {"zip", HABIT_SWEEPS},
};

/* NULL unless it is a system program. */
static const char *system_name(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(system_folders); i++) {
        if (starts_with(path, system_folders[i]))
            return path + strlen(system_folders[i]);
    }
    return NULL;
}

bool is_system_program(const char *path)
{
    return system_name(path) != NULL;
}

bool has_habit(const char *path, enum habit habit)
{
    const char *name = system_name(path);

    for (size_t i = 0; name && i < COUNT_OF(programs); i++) {
        if ((programs[i].habits & habit) && text_equal(programs[i].name, name))
            return true;
    }
    return false;
}

static bool has_word(const struct image *image, const char *const *words)
{
    for (const char *word = NULL; (word = argv_next(image->argv, word));) {
        if (is_one_of(word, words))
            return true;
    }
    return false;
}

bool is_digester(const struct image *image)
{
    const char *name = system_name(image->program);

    if (text_equal(name, "openssl"))
        return has_word(image, NAMES("dgst", "req", "x509", "-sign", "-pubout"));
    if (text_equal(name, "grep"))
        return has_word(image, NAMES("-c", "-q", "-l"));
    return ends_with(name, "sum") || text_equal(name, "wc");
}

bool is_shell_image(const struct image *image)
{
    return image->program && shell_is_shell(image->program);
}

/* A shell's arguments are a whole script, and say nothing of what the shell itself is after. */
bool was_given(const struct image *image, const char *path)
{
    const char *name = path_leaf(path);

    return !is_shell_image(image) && image->argv.size > 0 &&
           memmem(image->argv.data, image->argv.size, name, strlen(name));
}
