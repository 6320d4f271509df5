#include "tui/import/store.h"

#include "core/analysis/analysis.h"
#include "core/base/strings.h"
#include "core/case/annotate.h"
#include "core/case/elsewhere.h"
#include "core/monitors/monitor.h"
#include "tui/cli/command.h"
#include "tui/import/evidence.h"

static struct store *store_of(struct sink *sink)
{
    return (struct store *)sink;
}

static bool describe(struct sink *sink, const struct trajectory *trajectory, struct error *err)
{
    struct store *store = store_of(sink);
    struct trajectory about = *trajectory;

    if (store->options->into)
        return true;
    if (store->options->has_label)
        about.label = store->options->label;
    if (store->writer)
        return writer_describe(store->writer, &about, err);
    about.source = store->source;
    about.dataset = store->dataset;
    if (!about.name)
        about.name = path_leaf(store->source);
    store->writer = writer_open(store->cf, &about, STATE_IMPORTING, err);
    return store->writer != NULL;
}

static bool add_step(struct sink *sink, const char *key, const char *turn_key,
                     const struct step *step, struct error *err)
{
    return writer_add_step(store_of(sink)->writer, key, turn_key, step, err);
}

static bool add_result(struct sink *sink, const char *key, const struct step_result *result,
                       struct bytes text, struct bytes raw, struct error *err)
{
    return writer_add_result(store_of(sink)->writer, key, result, text, raw, err);
}

static bool add_score(struct sink *sink, const char *key, const struct score *score,
                      struct error *err)
{
    return writer_add_score(store_of(sink)->writer, key, score, err);
}

static bool open_log(struct store *store, struct error *err)
{
    if (!store->log)
        store->log = log_evidence_new(store->cf, store->writer, err);
    return store->log != NULL;
}

static int64_t close_log(struct store *store)
{
    int64_t events = store->log ? log_evidence_count(store->log) : 0;

    log_evidence_free(store->log);
    store->log = NULL;
    return events;
}

static bool add_event(struct sink *sink, const struct event *event, struct error *err)
{
    return open_log(store_of(sink), err) && log_evidence_add(store_of(sink)->log, event, err);
}

static bool set_coverage(struct sink *sink, const struct log_coverage *coverage, struct error *err)
{
    store_of(sink)->coverage = *coverage;
    return open_log(store_of(sink), err);
}

static bool finish_into(struct store *store, struct error *err)
{
    if (!log_evidence_add_to(store->log, store->options->into, &store->coverage, err))
        return false;

    int64_t events = close_log(store);

    store->counts.events += events;
    store->counts.grown += events > 0;
    store->counts.unchanged += events == 0;
    return true;
}

static void note_commits(struct store *store)
{
    int64_t commits = case_history(store->cf).commits;

    if (commits != store->seen.commits)
        store->committed = store->counts;
    store->seen.commits = commits;
}

static bool finish(struct sink *sink, struct error *err)
{
    struct store *store = store_of(sink);
    struct writer *writer = store->writer;
    struct store_counts counts = store->counts;

    if (store->options->into)
        return finish_into(store, err);
    if (store->log && !log_evidence_finish(store->log, &store->coverage, err))
        return false;

    int64_t events = close_log(store);

    counts.events += events;
    if (!writer_flush(writer, err) || !analyse(store->cf, writer_key(writer), err))
        return false;
    counts.steps += writer_new_steps(writer);
    counts.relabelled += writer_overwritten(writer).label;
    counts.rescored += writer_overwritten(writer).score;
    counts.matched += writer_overwritten(writer).source;
    if (writer_is_new(writer))
        counts.trajectories++;
    else if (writer_has_grown(writer) || events > 0)
        counts.grown++;
    else
        counts.unchanged++;
    store->writer = NULL;
    if (!writer_close(writer, STATE_COMPLETE, err))
        return false;
    note_commits(store);
    store->counts = counts;
    return true;
}

static struct store *store_with(struct catalog *catalog)
{
    return (struct store *)(void *)((char *)catalog - offsetof(struct store, catalog));
}

static bool diverges(struct catalog *catalog, const struct trajectory *about, struct step_keys keys,
                     bool *found, struct error *err)
{
    struct store *store = store_with(catalog);

    return relay_drain(store->relay, err) && case_diverges(store->cf, about, keys, found, err);
}

static bool find(struct catalog *catalog, const struct holding_query *query, struct holding *found,
                 struct error *err)
{
    struct store *store = store_with(catalog);

    return relay_drain(store->relay, err) && case_find_holding(store->cf, query, found, err) &&
           (!store->options->shard.count || case_find_elsewhere(store->cf, query, found, err));
}

static bool computes(struct catalog *catalog, const char *monitor, bool *computed,
                     struct error *err)
{
    struct store *store = store_with(catalog);

    *computed = monitor_named(monitor, err) != NULL;
    return *computed || (relay_drain(store->relay, err) &&
                         case_has_scores(store->cf, monitor, SCORES_COMPUTED, computed, err));
}

static bool annotate(struct catalog *catalog, const struct annotation *annotation,
                     struct error *err)
{
    struct store *store = store_with(catalog);
    struct annotation given = *annotation;
    struct overwritten overwritten;

    if (annotation->key < 0) {
        store->counts.elsewhere++;
        return true;
    }
    if (store->options->has_label)
        given.about.label = store->options->label;
    if (!relay_drain(store->relay, err) || !watch_check(store->relay->watch, err) ||
        !case_annotate(store->cf, &given, &overwritten, err))
        return false;
    note_commits(store);
    store->counts.annotated++;
    store->counts.relabelled += overwritten.label;
    store->counts.rescored += overwritten.score;
    return true;
}

static bool pass_over(struct catalog *catalog, uint64_t id, const struct trajectory *other,
                      struct error *err)
{
    struct store *store = store_with(catalog);
    struct trajectory about = {.format = other->format,
                               .name = other->name ? other->name : path_leaf(store->source),
                               .dataset = store->dataset};

    if (!relay_drain(store->relay, err) || !case_note_elsewhere(store->cf, id, &about, err))
        return false;
    store->counts.elsewhere++;
    return true;
}

static bool restore(struct catalog *catalog, const struct exchange_record *record,
                    struct error *err)
{
    struct store *store = store_with(catalog);
    const struct import_options *given = store->options;
    struct restore_options options = {&store->merger, given->shard, given->dataset,
                                      given->has_label ? &given->label : NULL};
    const struct merge_counts *after = &store->merger.counts;
    struct merge_counts before = *after;

    if (!store->restoration && !(store->restoration = restoration_open(options, err)))
        return false;

    bool ok = restoration_add(store->restoration, record, err);

    store->counts.trajectories += after->added - before.added;
    store->counts.grown += after->grown - before.grown;
    store->counts.unchanged += after->known - before.known;
    store->counts.steps += after->steps - before.steps;
    store->counts.events += after->events - before.events;
    store->counts.rescored += after->scorings > before.scorings;
    store->counts.elsewhere += after->elsewhere - before.elsewhere;
    note_commits(store);
    return ok;
}

bool store_pause(struct sink *sink, struct error *err)
{
    struct store *store = store_of(sink);

    if (!case_commit_due(store->cf))
        return true;
    if ((store->writer && !writer_flush(store->writer, err)) || !case_commit(store->cf, err))
        return false;
    note_commits(store);
    return true;
}

bool store_check_conflicts(const struct store *store, struct error *err)
{
    return store->merger.counts.conflicts == 0 || fail(err, "imported but for its conflicts");
}

void store_start(struct store *store, struct casefile *cf, const struct import_options *options)
{
    *store = (struct store){
        .sink = {describe, add_step, add_result, add_score, finish, add_event, set_coverage},
        .catalog = {diverges, find, computes, annotate, restore, pass_over},
        .merger = {.into = cf, .keeps_datasets = true, .report = report_note},
        .cf = cf,
        .options = options,
        .seen = case_history(cf),
    };
}

bool store_end_file(struct store *store, struct error *err)
{
    note_commits(store);
    close_log(store);
    restoration_close(store->restoration);
    store->restoration = NULL;
    store->merger.counts = (struct merge_counts){0};
    writer_abandon(store->writer);
    store->writer = NULL;

    bool ok = case_commit(store->cf, err);

    if (!ok)
        case_rollback(store->cf);
    if (case_history(store->cf).rollbacks != store->seen.rollbacks)
        store->counts = store->committed;
    store->committed = store->counts;
    store->seen = case_history(store->cf);
    return ok;
}
