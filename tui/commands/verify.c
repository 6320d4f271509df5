#include "core/case/verify.h"

#include "core/base/strings.h"
#include "core/text/escape.h"
#include "tui/cli/choose.h"
#include "tui/cli/output.h"
#include "tui/commands/commands.h"

struct report {
    struct verification found;
    struct verify_request request;
};

static const struct {
    const char *name;
    const char *sentence;
} agreements[] = {
    [AGREEMENT_SAME] = {"same", "The kept digest matches"},
    [AGREEMENT_GROWN] = {"grown",
                         "The kept digest is an earlier one. All that it covered is intact,"
                         " and it does not vouch for what was added"},
    [AGREEMENT_DIFFERENT] = {"different", "The kept digest does not match: what it covered has"
                                          " been changed or removed"},
    [AGREEMENT_UNKNOWN] = {"unknown",
                           "The kept digest does not match, and the register shows no state that"
                           " had it, so no record can be named. It is of something else, or the"
                           " facts were changed and their sealing was erased or never made"},
};

static const char *const standing_names[] = {
    [STANDING_UNKNOWN] = "unregistered",
    [STANDING_INHERITED] = "format-1",
    [STANDING_OPEN] = "open",
    [STANDING_SEALED] = "sealed",
    [STANDING_REMOVED] = "removed",
};

/* A loss says more than an addition that comes before it. */
static struct mismatch change_since(const struct attestation *subject)
{
    return subject->since.first_loss.change ? subject->since.first_loss : subject->since.first;
}

static bool has_digest(const struct attestation *subject)
{
    return subject->key && !subject->damage.change;
}

/* One trajectory that was asked for by name has its own digest, not that of a case of one. */
static struct digest overall_digest(const struct report *report)
{
    bool is_single = report->request.keys && report->request.keys->count == 1;

    return is_single ? report->found.items[0].digest : report->found.digest;
}

static json_t *json_of_mismatch(struct mismatch mismatch)
{
    if (!mismatch.change)
        return json_null();

    bool is_numbered = mismatch.kind == RECORD_STEP || mismatch.kind == RECORD_RESULT ||
                       mismatch.kind == RECORD_EVENT || mismatch.kind == RECORD_REMARK;
    json_t *object = json_object();
    struct buf text = {0};

    mismatch_describe(&text, mismatch);
    json_put(&object, "change", json_string(change_name(mismatch.change)));
    json_put(&object, "record", json_string(record_kind_name(mismatch.kind)));
    json_put(&object, "number", is_numbered ? json_integer(mismatch.number) : json_null());
    json_put(&object, "text", text.failed ? NULL : json_string(buf_text(&text)));
    buf_free(&text);
    return object;
}

static json_t *json_of_digest(struct digest digest, bool is_valid)
{
    return is_valid ? json_string(digest_text(digest).text) : json_null();
}

static json_t *json_of_attestation(const struct attestation *subject)
{
    json_t *object = json_object();

    json_put(&object, "id", json_of_text(subject->id));
    json_put(&object, "name", json_of_text(subject->name));
    json_put(&object, "standing", json_string(standing_names[subject->standing]));
    json_put(&object, "digest", json_of_digest(subject->digest, has_digest(subject)));
    json_put(&object, "mismatch", json_of_mismatch(subject->damage));
    json_put(&object, "covered", json_boolean(subject->is_vouched_for));
    json_put(&object, "since", json_of_mismatch(change_since(subject)));
    return object;
}

static bool print_object(const struct report *report, bool passed, struct error *err)
{
    const struct verification *found = &report->found;
    json_t *object = json_object();
    json_t *trajectories = json_array();

    for (size_t i = 0; i < found->count; i++)
        json_push(&trajectories, json_of_attestation(&found->items[i]));
    json_put(&object, "ok", json_boolean(passed));
    json_put(&object, "digest", json_of_digest(overall_digest(report), found->damaged == 0));
    json_put(&object, "kept",
             json_of_text(report->request.kept ? agreements[found->agreement].name : NULL));
    json_put(&object, "trajectories", trajectories);
    return print_json(object, err);
}

static void write_mismatch(struct buf *out, const struct attestation *subject)
{
    struct mismatch mismatch = subject->damage.change ? subject->damage : change_since(subject);

    if (!mismatch.change)
        return;
    escape_line(out, bytes_of(subject->id));
    if (subject->name) {
        buf_add_text(out, " (");
        escape_line(out, bytes_of(subject->name));
        buf_add_char(out, ')');
    }
    buf_add_text(out, subject->damage.change ? ": " : ": since the kept digest, ");
    mismatch_describe(out, mismatch);
    buf_add_char(out, '\n');
}

struct tally {
    size_t present;
    size_t vouched_for;
    size_t by_standing[STANDING_REMOVED + 1];
};

static struct tally take_tally(const struct verification *found)
{
    struct tally tally = {0};

    for (size_t i = 0; i < found->count; i++) {
        tally.present += found->items[i].key != 0;
        tally.vouched_for += found->items[i].is_vouched_for;
        tally.by_standing[found->items[i].standing]++;
    }
    return tally;
}

static void write_totals(struct buf *out, const struct report *report, const struct tally *tally)
{
    size_t damaged = report->found.damaged;

    buf_printf(out, "Checked %zu %s: ", tally->present,
               PLURAL(tally->present, "trajectory", "trajectories"));
    if (damaged > 0)
        buf_printf(out, "%zu %s.\n", damaged, PLURAL(damaged, "mismatch", "mismatches"));
    else
        buf_add_text(out, "the facts match the hashes stored with them.\n");
    if (tally->by_standing[STANDING_INHERITED] > 0)
        buf_printf(out, "From format 1, with hashes for steps and events only: %zu.\n",
                   tally->by_standing[STANDING_INHERITED]);
    if (tally->by_standing[STANDING_OPEN] > 0)
        buf_printf(out, "Still being written, or cut off before it was sealed: %zu.\n",
                   tally->by_standing[STANDING_OPEN]);
    if (damaged == 0)
        buf_printf(out, "Digest: %s\n", digest_text(overall_digest(report)).text);
}

static void write_agreement(struct buf *out, const struct report *report, const struct tally *tally)
{
    enum agreement agreement = report->found.agreement;

    if (!report->request.kept) {
        buf_add_text(out, "Without --digest, this shows only accidents and careless edits.\n");
        return;
    }
    buf_add_text(out, agreements[agreement].sentence);
    if (agreement == AGREEMENT_SAME && tally->vouched_for < tally->present)
        buf_printf(out, ", but it covers only %zu of the %zu", tally->vouched_for, tally->present);
    buf_add_text(out, ".\n");
    if (agreement == AGREEMENT_UNKNOWN && report->request.keys)
        buf_add_text(out, "For the digest of a whole case, give no ID.\n");
}

static bool print_sentences(const struct report *report, struct error *err)
{
    struct tally tally = take_tally(&report->found);
    struct buf out = {0};

    for (size_t i = 0; i < report->found.count; i++)
        write_mismatch(&out, &report->found.items[i]);
    write_totals(&out, report, &tally);
    write_agreement(&out, report, &tally);
    return print_and_free(&out, err);
}

static bool conclude(const struct invocation *call, const struct report *report, struct error *err)
{
    enum agreement worst = flag_given(call, "allow-growth") ? AGREEMENT_GROWN : AGREEMENT_SAME;
    bool passed = report->found.damaged == 0 && report->found.agreement <= worst;
    bool printed =
        flag_given(call, "json") ? print_object(report, passed, err) : print_sentences(report, err);

    return printed && print_flush(err) && (passed || fail(err, "the evidence does not verify"));
}

static bool verify(const struct invocation *call, struct casefile *cf, struct arena *arena,
                   struct error *err)
{
    const char *given = flag_value(call, "digest");
    struct chosen chosen = {0};
    struct digest kept;
    struct report report = {
        .request = {.keys = call->operand_count > 0 ? &chosen.keys : NULL,
                    .kept = given && digest_parse(given, &kept) ? &kept : NULL},
    };
    bool ok = (!report.request.keys || choose_trajectories(call, cf, &chosen, err)) &&
              case_verify(cf, report.request, arena, &report.found, err) &&
              conclude(call, &report, err);

    ARRAY_FREE(&report.found);
    ARRAY_FREE(&chosen.keys);
    return ok;
}

static int run(const struct invocation *call)
{
    const char *given = flag_value(call, "digest");
    struct digest kept;

    if (given && !digest_parse(given, &kept))
        return report_usage(call, "--digest takes all 64 hexadecimal digits of a digest");
    if (!given && flag_given(call, "allow-growth"))
        return report_usage(call, "--allow-growth needs --digest");
    return command_with_case(call, CASE_EXISTING, verify);
}

static const struct flag flags[] = {
    {"digest", "D", "a digest that was kept elsewhere, of the case or of one trajectory"},
    {"allow-growth", NULL, "pass if facts have only been added since that digest"},
    {0},
};

const struct command verify_command = {
    .name = "verify",
    .operands = "[ID...]",
    .summary = "check the evidence against its hashes, and name what was changed",
    .examples = "sysalibi verify\n"
                "sysalibi verify 3f2a --digest \"$(cat kept-digest)\"\n",
    .flags = flags,
    .most_operands = ANY_NUMBER,
    .prints_data = true,
    .run = run,
};
