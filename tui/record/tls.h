/* The model traffic of one recording, as a source of steps. docs/tls.md describes it. */
#pragma once

#include "core/link/ledger.h"

struct tls;

/* `far_end` is for capture_start_with. The caller closes it after that. */
MUST_USE struct tls *tls_new(int *far_end, struct error *err);

/* Waits until the probes are in place, or are known to be refused. Borrows the ledger. */
MUST_USE bool tls_start(struct tls *tls, struct ledger *ledger, struct error *err);

/* From here on, `tls` may be NULL, for a recording without it. */

/* Whether a process has been tapped. */
bool tls_expects_steps(const struct tls *tls);

/* Readable when tls_poll has something to do; -1 once there will be no more. */
int tls_descriptor(const struct tls *tls);

/* These fail only if the case does, or memory runs out. */
MUST_USE bool tls_poll(struct tls *tls, struct error *err);
MUST_USE bool tls_finish(struct tls *tls, struct error *err);

/* What the comparison with the transcripts depends on. */
struct tls_circumstances {
    bool has_transcript;
    bool is_transcript_whole; /* none was given up */
    bool has_exited;          /* by itself, so that its transcripts have all that they ever will */
};

/*
 * Once the transcripts are finished too: remarks on calls that only one of the two has, and tells
 * what was read and what could not be, in remarks and on stderr.
 */
MUST_USE bool tls_conclude(struct tls *tls, struct tls_circumstances circumstances,
                           struct error *err);

void tls_free(struct tls *tls);
