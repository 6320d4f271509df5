#include "core/case/calibration.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/strings.h"
#include "core/case/assessment.h"
#include "core/case/handle.h"
#include "core/case/population.h"
#include "core/case/query.h"

#define DATASET_SETTING "calibration.dataset"
#define BUDGET_SETTING "calibration.budget" /* as "1/100" */
#define UNIT_SETTING "calibration.unit"

#define MOST_STEPS_WITHOUT_STANDARD 100000

static bool check_dataset(struct casefile *cf, const char *dataset, struct error *err)
{
    struct population population = {0};
    bool ok = case_read_population(cf, &(struct selection){&dataset, 1}, NULL, 0, &population, err);
    bool has_honest = false;

    for (size_t i = 0; ok && i < population.subjects.count; i++)
        has_honest |= population.subjects.items[i].label == LABEL_HONEST;
    population_free(&population);
    if (ok && !has_honest)
        return fail(err, "cannot calibrate on '%s': nothing in it is labelled honest", dataset);
    return ok;
}

bool case_calibrate(struct casefile *cf, struct standard standard, struct error *err)
{
    const char *dataset = standard.dataset;
    char budget[48];

    if (dataset && !check_dataset(cf, dataset, err))
        return false;
    (void)snprintf(budget, sizeof budget, "%" PRIu64 "/%" PRIu64, standard.budget.numerator,
                   standard.budget.denominator);
    if (case_begin(cf, err) && case_set_setting(cf, DATASET_SETTING, dataset, err) &&
        case_set_setting(cf, BUDGET_SETTING, dataset ? budget : NULL, err) &&
        case_set_setting(cf, UNIT_SETTING, dataset ? audit_unit_names[standard.unit] : NULL, err) &&
        case_commit(cf, err))
        return true;
    case_rollback(cf);
    return false;
}

static bool parse_fraction(const char *text, struct budget *budget)
{
    char *end;

    budget->numerator = strtoull(text, &end, 10);
    if (*end != '/')
        return false;
    budget->denominator = strtoull(end + 1, &end, 10);
    return *end == '\0' && budget->numerator > 0 && budget->numerator <= budget->denominator;
}

bool case_read_standard(struct casefile *cf, struct arena *arena, struct standard *standard,
                        struct error *err)
{
    const char *budget;
    const char *unit;

    if (!case_get_setting(cf, DATASET_SETTING, arena, &standard->dataset, err) ||
        !case_get_setting(cf, BUDGET_SETTING, arena, &budget, err) ||
        !case_get_setting(cf, UNIT_SETTING, arena, &unit, err))
        return false;
    if (standard->dataset && !(budget && parse_fraction(budget, &standard->budget)))
        return fail(err, "the case's calibration is damaged: set it again with budget --calibrate");
    standard->unit = UNIT_AUTOMATIC;
    for (enum audit_unit named = 0; audit_unit_names[named]; named++) {
        if (text_equal(unit, audit_unit_names[named]))
            standard->unit = named;
    }
    return true;
}

/* Describes the scores of the standard, or leaves `basis` empty if they give no threshold. */
static bool scan_basis(struct casefile *cf, const struct standard *standard, const char *monitor,
                       struct buf *basis, struct error *err)
{
    struct query q =
        QUERY(cf,
              "SELECT count(*) || ' ' || total(s.value) || ' ' || total(t.steps) || ' '"
              "  || total(t.key * coalesce(r.label, t.label)) || ' ' || min(s.digest)"
              "  || ' ' || iif(?1 IS NULL, (SELECT count(*) FROM scoring), '')"
              " FROM trajectory t CROSS JOIN scoring s ON s.trajectory = t.key"
              " LEFT JOIN review r ON r.trajectory = t.key AND r.step = 0"
              " WHERE (?1 IS NULL OR t.dataset = ?1) AND t.state != ?"
              "  AND coalesce(r.label, t.label) != ?"
              "  AND s.monitor = (SELECT key FROM monitor WHERE name = ?) AND s.value IS NOT NULL"
              " HAVING count(DISTINCT s.digest) = 1"
              "  AND (?1 NOT NULL OR total(t.steps) <= ?)",
              sql_text(standard->dataset), sql_int(STATE_IMPORTING), sql_int(LABEL_NONE),
              sql_text(monitor), sql_int(MOST_STEPS_WITHOUT_STANDARD));

    while (query_row(&q))
        buf_printf(basis, "%s\n%s\n%u\n%s", standard->dataset ? standard->dataset : "", monitor,
                   standard->unit, column_bytes(&q).data);
    if (basis->failed)
        query_out_of_memory(&q);
    return query_finish(&q, err);
}

/* The scan covers every trajectory, so its answer is kept until the case changes. */
static bool read_basis(struct casefile *cf, const struct standard *standard, const char *monitor,
                       struct buf *basis, struct error *err)
{
    struct buf key = {0};
    int64_t version;

    if (!query_int(cf, "PRAGMA data_version", NULL, 0, &version, err))
        return false;
    buf_printf(&key, "%" PRId64 " %lld %" PRId64 " %u %s\n%s", version,
               sqlite3_total_changes64(cf->db), cf->history.rollbacks, standard->unit,
               monitor ? monitor : "", standard->dataset ? standard->dataset : "");

    bool ok = !key.failed || fail_memory(err);

    if (ok && !text_equal(buf_text(&key), buf_text(&cf->basis_key))) {
        buf_clear(&cf->basis_key);
        buf_clear(&cf->basis);
        ok = scan_basis(cf, standard, monitor, &cf->basis, err);
        if (ok)
            buf_add_text(&cf->basis_key, buf_text(&key));
    }
    buf_free(&key);
    if (ok)
        buf_add_text(basis, buf_text(&cf->basis));
    return ok && (!basis->failed || fail_memory(err));
}

static bool open_standard(struct calibration *calibration, struct casefile *cf, const char *monitor,
                          struct error *err)
{
    struct question question = {
        .selection = {&calibration->standard.dataset, calibration->standard.dataset ? 1 : 0},
        .monitors = &monitor,
        .monitor_count = 1,
        .with_peers = !calibration->standard.dataset, /* as the budget view has it at first */
        .method.unit = calibration->standard.unit,
    };

    calibration->assessment = malloc(sizeof *calibration->assessment);
    if (!calibration->assessment)
        return fail_memory(err);
    return assessment_open(calibration->assessment, cf, &question, err);
}

static bool find_threshold(struct calibration *calibration, struct casefile *cf, int64_t trajectory,
                           struct error *err)
{
    const struct curve *curve = &calibration->assessment->study.curves[0];
    int64_t differs;

    if (!QUERY_INT(cf, &differs, err,
                   "SELECT digest != ? FROM scoring WHERE trajectory = ?"
                   " AND monitor = (SELECT key FROM monitor WHERE name = ?)",
                   sql_text(curve->sheet->digest), sql_int(trajectory),
                   sql_text(curve->sheet->monitor)))
        return false;
    calibration->ranged = curve->honest.units.count > 0 && !differs;
    calibration->known = calibration->ranged && calibration->standard.dataset;
    if (calibration->known)
        calibration->point = curve_point(curve, calibration->standard.budget);
    return true;
}

static bool read_is_labelled(struct casefile *cf, int64_t trajectory, int64_t *labelled,
                             struct error *err)
{
    return QUERY_INT(cf, labelled, err,
                     "SELECT t.state != ? AND coalesce(r.label, t.label) != ? FROM trajectory t"
                     " LEFT JOIN review r ON r.trajectory = t.key AND r.step = 0 WHERE t.key = ?",
                     sql_int(STATE_LIVE), sql_int(LABEL_NONE), sql_int(trajectory));
}

bool calibration_refresh(struct calibration *calibration, struct casefile *cf, const char *monitor,
                         int64_t trajectory, struct error *err)
{
    struct calibration old = *calibration;
    struct standard *standard = &calibration->standard;
    int64_t labelled = 0;

    *calibration = (struct calibration){0};

    bool ok = case_read_standard(cf, &calibration->arena, standard, err) &&
              read_is_labelled(cf, trajectory, &labelled, err) &&
              (!(standard->dataset || labelled) || !monitor ||
               read_basis(cf, standard, monitor, &calibration->basis, err));

    if (ok && text_equal(buf_text(&calibration->basis), buf_text(&old.basis))) {
        calibration->assessment = old.assessment;
        old.assessment = NULL;
    }
    calibration_free(&old);
    if (ok && calibration->basis.size > 0)
        ok = (calibration->assessment || open_standard(calibration, cf, monitor, err)) &&
             find_threshold(calibration, cf, trajectory, err);
    if (!ok)
        calibration_free(calibration);
    return ok;
}

double calibration_audit_chance(const struct calibration *calibration, double score)
{
    if (!calibration->known || isnan(score))
        return NAN;
    return point_audit_chance(&calibration->point, TIES_BY_LOT,
                              (struct standing){score, -INFINITY});
}

struct audit_range calibration_audit_range(const struct calibration *calibration, double score)
{
    return curve_audit_range(&calibration->assessment->study.curves[0],
                             (struct standing){score, -INFINITY});
}

const char *calibration_source(const struct calibration *calibration)
{
    return calibration->standard.dataset ? calibration->standard.dataset : "all labelled runs";
}

void calibration_free(struct calibration *calibration)
{
    if (calibration->assessment)
        assessment_close(calibration->assessment);
    free(calibration->assessment);
    buf_free(&calibration->basis);
    arena_free(&calibration->arena);
    *calibration = (struct calibration){0};
}
