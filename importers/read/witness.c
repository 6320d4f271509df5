#include "importers/read/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sodium.h>

#include "core/base/clock.h"

#define PIECE_SIZE (64 * KIB)

/* Comparing takes no more than one part in this many of the time. */
#define REST 50

/* The start of a file. */
struct prefix {
    crypto_generichash_state hash;
    off_t size;
};

struct witness {
    struct source source; /* first, so that the callbacks can recover the witness */
    int fd;
    bool may_retract;
    bool has_told;
    bool is_replaced;         /* since the last check */
    int nameless_visits;      /* in a row */
    struct timespec compared; /* the file's ctime at the last comparison */
    int64_t next_comparison_ns;
    struct prefix read;
    struct prefix settled;
};

static void begin_prefix(struct prefix *prefix)
{
    crypto_generichash_init(&prefix->hash, NULL, 0, crypto_generichash_BYTES);
    prefix->size = 0;
}

static ssize_t extend_prefix(struct prefix *prefix, int fd, char *out, size_t room)
{
    ssize_t got = TEMP_FAILURE_RETRY(pread(fd, out, room, prefix->size));

    if (got > 0) {
        crypto_generichash_update(&prefix->hash, (const unsigned char *)out, (size_t)got);
        prefix->size += got;
    }
    return got;
}

static bool starts_with_prefix(int fd, const struct prefix *known)
{
    unsigned char digests[2][crypto_generichash_BYTES];
    char piece[PIECE_SIZE];
    struct prefix found, copy = *known;

    begin_prefix(&found);
    while (found.size < known->size) {
        if (extend_prefix(&found, fd, piece,
                          MIN(sizeof piece, (size_t)(known->size - found.size))) <= 0)
            return false;
    }
    crypto_generichash_final(&found.hash, digests[0], sizeof digests[0]);
    crypto_generichash_final(&copy.hash, digests[1], sizeof digests[1]);
    return memcmp(digests[0], digests[1], sizeof digests[0]) == 0;
}

static bool read_on(struct source *source, char *out, size_t room, size_t *size, struct error *err)
{
    struct witness *witness = (struct witness *)source;
    ssize_t got = extend_prefix(&witness->read, witness->fd, out, room);

    *size = (size_t)MAX(got, 0);
    return got >= 0 || fail_errno(err, "cannot read");
}

static void close_witness(struct source *source)
{
    struct witness *witness = (struct witness *)source;

    close(witness->fd);
    free(witness);
}

struct witness *witness_open(int file, bool may_retract, struct error *err)
{
    int fd = fcntl(file, F_DUPFD_CLOEXEC, 0);

    if (fd < 0) {
        error_set_errno(err, "cannot open");
        return NULL;
    }

    struct witness *witness = aligned_alloc(_Alignof(struct witness), sizeof *witness);

    if (!witness) {
        error_set(err, "out of memory");
        close(fd);
        return NULL;
    }
    *witness =
        (struct witness){.source = {read_on, close_witness}, .fd = fd, .may_retract = may_retract};
    begin_prefix(&witness->read);
    witness_settle(witness);
    return witness;
}

struct source *witness_source(struct witness *witness)
{
    return &witness->source;
}

void witness_settle(struct witness *witness)
{
    witness->settled = witness->read;
}

void witness_revisit(struct witness *witness, int file)
{
    struct stat ours, theirs;
    bool is_known = fstat(witness->fd, &ours) == 0;

    witness->nameless_visits =
        is_known && file < 0 && ours.st_nlink == 0 ? witness->nameless_visits + 1 : 0;
    if (file < 0)
        return;
    if (!is_known || fstat(file, &theirs) != 0 ||
        (theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino)) {
        close(file);
        return;
    }
    close(witness->fd);
    witness->fd = file;
    witness->is_replaced = true;
}

static bool is_worth_comparing(const struct witness *witness, const struct stat *status)
{
    if (status->st_size < witness->read.size)
        return true;
    return (status->st_ctim.tv_sec != witness->compared.tv_sec ||
            status->st_ctim.tv_nsec != witness->compared.tv_nsec) &&
           clock_steady_ns() >= witness->next_comparison_ns;
}

static enum rewrite compare(struct witness *witness, const struct stat *status)
{
    int64_t start_ns = clock_steady_ns();
    bool is_intact = starts_with_prefix(witness->fd, &witness->read);

    witness->compared = status->st_ctim;
    witness->next_comparison_ns = start_ns + (clock_steady_ns() - start_ns) * REST;
    if (is_intact)
        return REWRITE_NONE;
    if (witness->may_retract && status->st_size != witness->read.size &&
        starts_with_prefix(witness->fd, &witness->settled)) {
        witness->read = witness->settled;
        return REWRITE_RETRACTED;
    }
    return status->st_size < witness->read.size ? REWRITE_TRUNCATED : REWRITE_EDITED;
}

static enum rewrite examine(struct witness *witness, bool is_last)
{
    struct stat status;

    if (fstat(witness->fd, &status) != 0)
        return REWRITE_NONE;
    if (witness->is_replaced) {
        enum rewrite rewrite = compare(witness, &status);

        witness->is_replaced = false;
        return rewrite > REWRITE_RETRACTED ? REWRITE_REPLACED : rewrite;
    }

    /* Not at the first visit, when a successor may be about to take its place. */
    if (witness->nameless_visits > (is_last ? 0 : 1))
        return REWRITE_DELETED;
    return is_last || is_worth_comparing(witness, &status) ? compare(witness, &status)
                                                           : REWRITE_NONE;
}

enum rewrite witness_check(struct witness *witness, bool is_last)
{
    enum rewrite rewrite = witness->has_told ? REWRITE_NONE : examine(witness, is_last);

    witness->has_told |= rewrite > REWRITE_RETRACTED;
    return rewrite;
}

const char *rewrite_name(enum rewrite rewrite)
{
    static const char *const names[] = {
        [REWRITE_NONE] = "kept",         [REWRITE_RETRACTED] = "retracted",
        [REWRITE_EDITED] = "edited",     [REWRITE_TRUNCATED] = "truncated",
        [REWRITE_REPLACED] = "replaced", [REWRITE_DELETED] = "deleted",
    };

    return names[rewrite];
}
