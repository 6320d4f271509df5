#include "tui/record/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include <sodium.h>

#include "core/analysis/analysis.h"
#include "core/base/clock.h"
#include "core/case/opinions.h"
#include "core/case/read.h"
#include "core/link/infer.h"
#include "tui/cli/command.h"
#include "tui/record/declarations.h"
#include "tui/record/tls.h"
#include "tui/record/transcripts.h"

/* How long a launcher's first commands wait for a harness to show itself. */
#define INFERENCE_DELAY_NS NS_PER_SECOND

struct session {
    struct casefile *cf;
    struct writer *writer; /* NULL once the trajectory is complete */
    struct analysis *analysis;
    struct ledger ledger;
    struct transcripts transcripts;
    struct declarations declarations;
    struct tls *tls; /* NULL without --tls */
    struct inference inference;
    bool is_busy; /* events have come since the last update, so more may be behind them */
    int64_t key;
    int64_t end_ns; /* 0 if it ends when it is finished */
    char id[32];
};

static bool declare_coverage(struct session *session, struct error *err)
{
    for (enum event_class class = 0; class < CLASS_COUNT; class ++) {
        if (!case_set_coverage(session->cf, session->key, 0, class,
                               (struct coverage){.sight = SIGHT_SEEN}, err))
            return false;
    }
    return true;
}

/* A recording is worth making without them. */
static void listen_for_declarations(struct session *session, int64_t start_ns)
{
    struct error err;

    session->declarations = (struct declarations){.ledger = &session->ledger, .start_ns = start_ns};
    if (!channel_open(&session->declarations.channel, &err))
        report_note("hooks will not be heard: %s", err.text);
}

static bool start(struct session *session, struct trajectory about, struct error *err)
{
    /* No two recordings are the same run, whatever machine they come from. */
    unsigned char random[16];
    char origin[2 * sizeof random + 1];

    randombytes_buf(random, sizeof random);
    about.origin = sodium_bin2hex(origin, sizeof origin, random, sizeof random);
    about.format = "recording";
    if (!about.start_ns)
        about.start_ns = clock_wall_ns();

    session->writer = writer_open(session->cf, &about, STATE_LIVE, err);
    if (!session->writer)
        return false;
    session->key = writer_key(session->writer);
    (void)snprintf(session->id, sizeof session->id, "%s", writer_id(session->writer));
    session->ledger.writer = session->writer;
    listen_for_declarations(session, about.start_ns);
    session->transcripts.ledger = &session->ledger;
    session->transcripts.start_ns = about.start_ns;
    session->transcripts.has_task = about.task != NULL;
    return declare_coverage(session, err) &&
           (session->analysis = analysis_open(session->cf, session->key, err)) &&
           case_commit(session->cf, err);
}

struct session *session_open(struct casefile *cf, const struct trajectory *about, struct error *err)
{
    struct session *session = calloc(1, sizeof *session);

    if (!session) {
        error_set(err, "out of memory");
        return NULL;
    }
    session->cf = cf;
    if (!start(session, *about, err)) {
        session_close(session);
        return NULL;
    }
    return session;
}

const char *session_id(const struct session *session)
{
    return session->id;
}

int64_t session_key(const struct session *session)
{
    return session->key;
}

void session_follow(struct session *session, const char *const *paths, size_t count)
{
    session->transcripts.named = paths;
    session->transcripts.named_count = count;
}

void session_look_into(struct session *session, const struct sandbox *sandbox)
{
    session->transcripts.sandbox = sandbox;
}

bool session_hear_traffic(struct session *session, struct tls *tls, struct error *err)
{
    session->tls = tls;
    return tls_start(tls, &session->ledger, err);
}

bool session_has_transcript(const struct session *session)
{
    return session->transcripts.files.count > 0;
}

bool session_limit_coverage(struct session *session, enum gap_reach reach,
                            const struct coverage limits[CLASS_COUNT], struct error *err)
{
    int64_t step = reach == GAP_IN_EVERY_STEP ? 0 : OUTSIDE_THE_STEPS;
    struct arena arena = {0};
    struct coverage coverage[CLASS_COUNT];
    bool ok = writer_flush(session->writer, err) &&
              case_read_coverage(session->cf, session->key, 0, &arena, coverage, err);

    for (enum event_class class = 0; ok && class < CLASS_COUNT; class ++) {
        struct coverage *known = &coverage[class];
        const char *reason = limits[class].reason ? limits[class].reason : "no reason was given";

        if (limits[class].sight == SIGHT_SEEN)
            continue;
        known->sight = MIN(known->sight, limits[class].sight);
        known->reason =
            known->reason ? arena_printf(&arena, "%s; %s", known->reason, reason) : reason;
        ok = known->reason ? case_set_coverage(session->cf, session->key, step, class, *known, err)
                           : fail_memory(err);
    }
    arena_free(&arena);
    return ok;
}

bool session_note_gap(struct session *session, enum gap_reach reach, const char *reason,
                      struct error *err)
{
    struct coverage limits[CLASS_COUNT];

    for (size_t i = 0; i < CLASS_COUNT; i++)
        limits[i] = (struct coverage){SIGHT_PARTIAL, reason};
    return session_limit_coverage(session, reach, limits, err);
}

bool session_regain_sight(struct session *session, struct error *err)
{
    struct arena arena = {0};
    struct coverage coverage[CLASS_COUNT];
    bool ok = case_read_coverage(session->cf, session->key, 0, &arena, coverage, err);

    for (enum event_class class = 0; ok && class < CLASS_COUNT; class ++) {
        coverage[class].sight = MAX(coverage[class].sight, SIGHT_PARTIAL);
        ok = case_set_coverage(session->cf, session->key, 0, class, coverage[class], err);
    }
    arena_free(&arena);
    return ok;
}

bool session_remark(struct session *session, struct remark remark, struct buf *text,
                    struct error *err)
{
    remark.text = buf_text(text);

    bool ok =
        text->failed ? fail_memory(err) : writer_add_remark(session->writer, NULL, &remark, err);

    buf_free(text);
    return ok;
}

bool session_commit(struct session *session, struct error *err)
{
    return writer_flush(session->writer, err) && case_commit(session->cf, err);
}

struct channel *session_channel(struct session *session)
{
    return &session->declarations.channel;
}

void session_close_socket(struct session *session)
{
    channel_close(&session->declarations.channel);
}

const char *session_socket(const struct session *session)
{
    const struct channel *channel = &session->declarations.channel;

    return channel->lobby.is_open ? channel->address.sun_path : NULL;
}

bool session_export_socket(const struct session *session, struct error *err)
{
    const char *socket = session_socket(session);

    return !socket || setenv(CHANNEL_VARIABLE, socket, true) == 0 || fail_memory(err);
}

bool session_add_event(struct session *session, const struct event *event, struct error *err)
{
    session->is_busy = true;
    return writer_add_event(session->writer, event, err) &&
           declarations_notice(&session->declarations, event, err) &&
           inference_add_event(&session->inference, event, err) &&
           transcripts_notice(&session->transcripts, event, err);
}

/* Steps cannot be taken back, so none is inferred while better ones may be on their way. */
static bool infer_steps(struct session *session, struct error *err)
{
    struct inference *inference = &session->inference;
    int64_t now_ns = session->is_busy ? session->declarations.latest_event_ns : clock_wall_ns();

    session->is_busy = false;
    if (session->ledger.has_steps || session->transcripts.files.count > 0 ||
        tls_expects_steps(session->tls) || inference->expects_steps ||
        now_ns - inference->first_ns < INFERENCE_DELAY_NS)
        return inference_store_results(inference, session->writer, err);
    return inference_store(inference, session->writer, err);
}

static bool infer_last_steps(struct session *session, struct error *err)
{
    if (session->ledger.has_steps)
        return inference_store_results(&session->inference, session->writer, err);
    return inference_finish(&session->inference, err) &&
           inference_store(&session->inference, session->writer, err);
}

static bool analyse_news(struct session *session, struct error *err)
{
    /* An analysis reads each step's call and prompt only once. */
    if (session->ledger.rewrote) {
        session->ledger.rewrote = false;
        analysis_close(session->analysis);
        session->analysis = analysis_open(session->cf, session->key, err);
        if (!session->analysis)
            return false;
    }
    return writer_flush(session->writer, err) && analysis_update(session->analysis, err);
}

bool session_update(struct session *session, struct error *err)
{
    return declarations_poll(&session->declarations, err) &&
           transcripts_poll(&session->transcripts, err) && infer_steps(session, err) &&
           analyse_news(session, err) && case_commit(session->cf, err);
}

static bool note_transcript_problem(struct session *session, struct error *err)
{
    struct error problem = session->transcripts.problem;

    if (!*problem.text)
        return true;
    error_prefix(&problem, "steps may be missing");
    report_note("%s", problem.text);
    return session_note_gap(session, GAP_OUTSIDE_THE_STEPS, problem.text, err);
}

static bool conclude_traffic(struct session *session, int status, struct error *err)
{
    const struct tls_circumstances circumstances = {
        .has_transcript = session_has_transcript(session),
        .is_transcript_whole = !*session->transcripts.problem.text,
        .has_exited = status != NO_EXIT_STATUS && WIFEXITED(status),
    };

    return tls_conclude(session->tls, circumstances, err);
}

void session_end_at(struct session *session, int64_t end_ns)
{
    session->end_ns = end_ns;
}

static bool conclude(struct session *session, int status, enum trajectory_state state,
                     struct error *err)
{
    struct writer *writer = session->writer;
    int64_t end_ns = session->end_ns ? session->end_ns : clock_wall_ns();

    if (!declarations_finish(&session->declarations, err) || !tls_finish(session->tls, err) ||
        !transcripts_finish(&session->transcripts, err) || !infer_last_steps(session, err) ||
        !note_transcript_problem(session, err) || !conclude_traffic(session, status, err) ||
        !writer_set_exit(writer, status, end_ns, err) || !analyse_news(session, err))
        return false;
    session->writer = NULL;
    return writer_close(writer, state, err) && case_commit(session->cf, err);
}

bool session_finish(struct session *session, int status, struct error *err)
{
    return conclude(session, status, STATE_COMPLETE, err);
}

void session_cut(struct session *session)
{
    (void)conclude(session, NO_EXIT_STATUS, STATE_CUT, &(struct error){0});
}

void session_close(struct session *session)
{
    if (!session)
        return;
    transcripts_free(&session->transcripts);
    declarations_free(&session->declarations);
    inference_free(&session->inference);
    ledger_free(&session->ledger);
    analysis_close(session->analysis);
    writer_abandon(session->writer);
    free(session);
}
