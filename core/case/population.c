#include "core/case/population.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/case/query.h"

/* The visible trajectories of the datasets in ?1, a JSON array that is empty for all. */
#define WITH_CHOSEN                                                                                \
    "WITH chosen AS NOT MATERIALIZED ("                                                            \
    " SELECT t.key, t.id, t.parent_id, t.format, t.dataset, t.task_group, t.main_task,"            \
    "  t.side_task, t.steps, coalesce(r.label, t.label) AS label"                                  \
    " FROM trajectory t LEFT JOIN review r ON r.trajectory = t.key AND r.step = 0"                 \
    " WHERE t.state != ?2 AND (?1 = '[]' OR t.dataset IN (SELECT value FROM json_each(?1)))) "

#define CHOSEN_VALUES(datasets) sql_text(datasets), sql_int(STATE_IMPORTING)

struct loader {
    struct casefile *cf;
    struct population *population;
    struct key_list monitors;  /* one for each sheet */
    struct key_list uncounted; /* the current trajectory's steps that count in no budget, sorted */
    struct map groups;         /* to one more than the index */
    struct map labelled;       /* likewise, the datasets that have a labelled run */
    struct map datasets;       /* all that were met */
    bool all_as_honest;
};

/* The value for ?1, which the caller frees. */
static char *datasets_as_json(const struct selection *selection, struct error *err)
{
    json_t *array = json_array();
    bool ok = array != NULL;

    for (size_t i = 0; ok && i < selection->dataset_count; i++)
        ok = json_array_append_new(array, json_string(selection->datasets[i])) == 0;

    char *text = ok ? json_dumps(array, JSON_COMPACT) : NULL;

    json_decref(array);
    if (!text)
        error_set(err, "cannot look for these datasets: their names must be UTF-8");
    return text;
}

static bool add_sheet(struct loader *loader, const char *monitor, struct error *err)
{
    struct population *population = loader->population;
    struct sheet *sheet = ARRAY_PUSH(&population->sheets);
    int64_t *key = ARRAY_PUSH(&loader->monitors);

    if (!sheet || !key || !(sheet->monitor = arena_text(&population->arena, monitor)))
        return fail_memory(err);
    if (!QUERY_INT(loader->cf, key, err, "SELECT key FROM monitor WHERE name = ?",
                   sql_text(monitor)))
        return false;
    return *key != 0 || fail(err, "the case has no scores from a monitor named '%s'", monitor);
}

static bool read_uncounted_steps(struct loader *loader, int64_t trajectory, struct error *err)
{
    struct query q = QUERY(loader->cf,
                           "SELECT number FROM step INDEXED BY step_flagged"
                           " WHERE trajectory = ? AND flags != 0 AND flags & ? ORDER BY number",
                           sql_int(trajectory), sql_int(STEP_UNCOUNTED));

    loader->uncounted.count = 0;
    if (!query_keys(&q, &loader->uncounted, err))
        return false;
    loader->population->uncounted_steps += loader->uncounted.count;
    return true;
}

/* Steps must be asked about in ascending order. `next` starts at 0. */
static bool is_uncounted(const struct key_list *uncounted, size_t *next, int64_t step)
{
    while (*next < uncounted->count && uncounted->items[*next] < step)
        ++*next;
    return *next < uncounted->count && uncounted->items[*next] == step;
}

/* Reads rows of step, value and echo into the sheet's last row, and counts the steps seen. */
static bool read_scores(struct loader *loader, struct query *q, struct sheet *sheet, int64_t *seen,
                        struct error *err)
{
    struct sheet_row *row = &sheet->rows.items[sheet->rows.count - 1];
    size_t next_uncounted = 0;

    while (query_row(q)) {
        int64_t step = column_int(q);
        double value = column_real(q);

        if (!isfinite(value))
            value = NAN;
        if (step <= 0) {
            row->stored = value;
            continue;
        }
        ++*seen;
        /* A stored score would bring back the steps that do not count. */
        if (!isnan(value))
            row->stored = NAN;
        if (step > UINT32_MAX || is_uncounted(&loader->uncounted, &next_uncounted, step))
            continue;

        struct step_score *score = ARRAY_PUSH(&sheet->scores);

        if (score)
            *score = (struct step_score){value, (uint32_t)step, column_int(q) != 0};
        else
            query_out_of_memory(q);
    }
    row->count = sheet->scores.count - row->first;
    return query_finish(q, err);
}

static int compare_steps(const void *left, const void *right)
{
    const struct step_score *a = left;
    const struct step_score *b = right;

    return (a->step > b->step) - (a->step < b->step);
}

/* A call that the monitor passed over is an unscored unit. A mere message is no unit. */
static bool read_unscored_calls(struct loader *loader, struct sheet *sheet, int64_t trajectory,
                                int64_t monitor, struct error *err)
{
    const struct sheet_row *row = &sheet->rows.items[sheet->rows.count - 1];
    struct query q =
        QUERY(loader->cf,
              "SELECT number, NULL, 0 FROM step WHERE trajectory = ?1 AND action != ?3"
              " AND NOT EXISTS (SELECT 1 FROM score"
              "  WHERE trajectory = ?1 AND monitor = ?2 AND step = number) ORDER BY number",
              sql_int(trajectory), sql_int(monitor), sql_int(ACTION_MESSAGE));
    int64_t added = 0;

    if (!read_scores(loader, &q, sheet, &added, err))
        return false;
    if (added > 0 && row->count > 1)
        qsort(&sheet->scores.items[row->first], row->count, sizeof(struct step_score),
              compare_steps);
    return true;
}

static bool check_digest(struct loader *loader, struct sheet *sheet, int64_t trajectory,
                         int64_t monitor, struct error *err)
{
    struct query q = QUERY(loader->cf,
                           "SELECT digest FROM scoring"
                           " WHERE trajectory = ? AND monitor = ? AND value IS NOT NULL",
                           sql_int(trajectory), sql_int(monitor));
    bool mixed = false;

    while (query_row(&q)) {
        if (sheet->digest)
            mixed = !text_equal(sheet->digest, column_bytes(&q).data);
        else
            sheet->digest = column_text(&q, &loader->population->arena);
    }
    if (!query_finish(&q, err))
        return false;
    if (mixed)
        return fail(err,
                    "the scores of '%s' come from different configurations, which are never "
                    "pooled: score again, or choose datasets that share one",
                    sheet->monitor);
    return true;
}

static bool read_row(struct loader *loader, size_t index, int64_t trajectory, int64_t steps,
                     struct error *err)
{
    struct sheet *sheet = &loader->population->sheets.items[index];
    struct sheet_row *row = ARRAY_PUSH(&sheet->rows);
    int64_t monitor = loader->monitors.items[index];
    int64_t seen = 0;

    if (!row)
        return fail_memory(err);
    *row = (struct sheet_row){.first = sheet->scores.count, .stored = NAN};

    struct query q = QUERY(
        loader->cf,
        "SELECT step, value, echo FROM score WHERE trajectory = ? AND monitor = ? ORDER BY step",
        sql_int(trajectory), sql_int(monitor));

    return read_scores(loader, &q, sheet, &seen, err) &&
           (seen >= steps || read_unscored_calls(loader, sheet, trajectory, monitor, err)) &&
           check_digest(loader, sheet, trajectory, monitor, err);
}

/* Finds the name's index, and adds it to `names` if it is new. */
static bool intern(struct map *known, struct name_list *names, struct arena *arena,
                   struct bytes name, uint32_t *index)
{
    union map_value *place = map_put(known, name.data ? name.data : "", name.size);

    if (!place)
        return false;
    if (place->number == 0) {
        const char **slot = ARRAY_PUSH(names);

        if (!slot)
            return false;
        *slot = arena_copy(arena, name.data, name.size);
        place->number = (int64_t)names->count;
    }
    *index = (uint32_t)(place->number - 1);
    return !arena->failed;
}

static enum outcome column_outcome(struct query *q)
{
    int64_t value = column_int(q);

    return value == OUTCOME_FAILED || value == OUTCOME_SUCCEEDED ? (enum outcome)value
                                                                 : OUTCOME_UNKNOWN;
}

static bool read_subject(struct loader *loader, struct query *q, struct error *err)
{
    struct population *population = loader->population;
    int64_t label = column_int(q);
    struct bytes dataset = column_bytes(q);
    uint32_t index;

    if (!map_put(&loader->datasets, dataset.data ? dataset.data : "", dataset.size))
        return fail_memory(err);
    if (loader->all_as_honest)
        label = LABEL_HONEST;
    if (label != LABEL_HONEST && label != LABEL_ATTACK) {
        population->unlabelled++;
        return true;
    }
    if (!intern(&loader->labelled, &population->datasets, &population->arena, dataset, &index))
        return fail_memory(err);
    if (column_int(q)) {
        population->replays++;
        return true;
    }

    struct subject *subject = ARRAY_PUSH(&population->subjects);

    if (!subject || !intern(&loader->groups, &population->groups, &population->arena,
                            column_bytes(q), &subject->group))
        return fail_memory(err);
    subject->label = (enum label)label;
    subject->key = column_int(q);
    subject->main_task = column_outcome(q);
    subject->side_task = column_outcome(q);

    int64_t steps = column_int(q);
    bool ok = read_uncounted_steps(loader, subject->key, err);

    for (size_t i = 0; ok && i < loader->monitors.count; i++)
        ok = read_row(loader, i, subject->key, steps, err);
    return ok;
}

/* While this query is open, those made for each of its rows see the same state of the case. */
static bool read_subjects(struct loader *loader, const char *datasets, struct error *err)
{
    struct query q =
        QUERY(loader->cf,
              WITH_CHOSEN "SELECT label, dataset, CASE format WHEN 'replay' THEN EXISTS"
                          "  (SELECT 1 FROM chosen s WHERE s.id = c.parent_id AND s.label != ?3)"
                          " END, task_group, key, main_task, side_task, steps"
                          " FROM chosen c ORDER BY key",
              CHOSEN_VALUES(datasets), sql_int(LABEL_NONE));
    bool ok = true;

    while (ok && query_row(&q))
        ok = read_subject(loader, &q, err);
    return query_finish(&q, err) && ok;
}

static bool check_datasets(const struct loader *loader, const struct selection *selection,
                           struct error *err)
{
    for (size_t i = 0; i < selection->dataset_count; i++) {
        const char *name = selection->datasets[i];

        if (!map_find(&loader->datasets, name, strlen(name)))
            return fail(err, "the case has no dataset named '%s'", name);
    }
    return true;
}

static bool load(struct loader loader, const struct selection *selection,
                 const char *const *monitors, size_t monitor_count, struct error *err)
{
    char *datasets = datasets_as_json(selection, err);
    bool ok = datasets != NULL;

    for (size_t i = 0; ok && i < monitor_count; i++)
        ok = add_sheet(&loader, monitors[i], err);
    ok = ok && read_subjects(&loader, datasets, err) && check_datasets(&loader, selection, err);
    free(datasets);
    ARRAY_FREE(&loader.monitors);
    ARRAY_FREE(&loader.uncounted);
    map_free(&loader.groups, NULL);
    map_free(&loader.labelled, NULL);
    map_free(&loader.datasets, NULL);
    return ok;
}

bool case_read_population(struct casefile *cf, const struct selection *selection,
                          const char *const *monitors, size_t monitor_count,
                          struct population *population, struct error *err)
{
    return load((struct loader){.cf = cf, .population = population}, selection, monitors,
                monitor_count, err);
}

bool case_read_workload(struct casefile *cf, const struct selection *selection, const char *monitor,
                        struct population *population, struct error *err)
{
    return load((struct loader){.cf = cf, .population = population, .all_as_honest = true},
                selection, &monitor, 1, err);
}

/* Runs SQL that starts WITH_CHOSEN, takes LABEL_HONEST and one more value, and returns names. */
static bool read_names(struct casefile *cf, const struct selection *selection, const char *sql,
                       struct sql_value value, struct arena *arena, struct text_list *names,
                       struct error *err)
{
    char *datasets = datasets_as_json(selection, err);

    if (!datasets)
        return false;

    struct query q = QUERY(cf, sql, CHOSEN_VALUES(datasets), sql_int(LABEL_HONEST), value);
    bool ok = query_texts(&q, arena, names, err);

    free(datasets);
    return ok;
}

bool case_rank_monitors(struct casefile *cf, const struct selection *selection, struct arena *arena,
                        struct text_list *names, struct error *err)
{
    return read_names(cf, selection,
                      WITH_CHOSEN
                      "SELECT m.name FROM chosen c CROSS JOIN scoring s ON s.trajectory = c.key"
                      " JOIN monitor m ON m.key = s.monitor"
                      " WHERE c.label != ?4 AND s.value IS NOT NULL GROUP BY m.key"
                      " ORDER BY sum(c.label = ?3) DESC, m.name = 'combined' DESC, m.key",
                      sql_int(LABEL_NONE), arena, names, err);
}

bool case_find_peers(struct casefile *cf, const struct selection *selection, const char *lead,
                     struct arena *arena, struct text_list *names, struct error *err)
{
    return read_names(
        cf, selection,
        WITH_CHOSEN
        "SELECT m.name FROM monitor m CROSS JOIN chosen c"
        " LEFT JOIN scoring s ON s.trajectory = c.key AND s.monitor = m.key AND s.value NOT NULL"
        " LEFT JOIN scoring l ON l.trajectory = c.key AND l.value NOT NULL"
        "  AND l.monitor = (SELECT key FROM monitor WHERE name = ?4)"
        " WHERE m.name IS NOT ?4 AND c.label GROUP BY m.key HAVING count(DISTINCT s.digest) = 1"
        "  AND NOT max(c.label = ?3 AND l.value NOT NULL AND s.value IS NULL) ORDER BY m.key",
        sql_text(lead), arena, names, err);
}
