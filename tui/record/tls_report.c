#include "tui/record/tls_report.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "core/model/remark.h"
#include "tui/cli/command.h"

/* Further programs are counted, and not named. */
#define MOST_PROGRAMS_NAMED 8

#define NOTHING_READ "no model traffic could be read: %s"

/* What can go unread in a process, besides the gaps in its traffic. */
enum {
    MISS_UNTAPPED = TRAFFIC_GAP_COUNT,
    MISS_REFUSED,
    MISS_LATE,
    MISS_FOUND,
    MISS_COUNT
};

static const char *miss_text(size_t miss)
{
    switch (miss) {
    case MISS_UNTAPPED:
        return "connections that carried nothing through an OpenSSL that was tapped (TLS is built "
               "in, as in Claude Code, Codex, Go and Rust, or is another library's, or the "
               "connection failed or came first)";
    case MISS_REFUSED:
        return "processes that could not be tapped";
    case MISS_LATE:
        return "processes that had connected before they were tapped";
    case MISS_FOUND:
        return "processes that were running before the recording";
    default:
        return traffic_gap_text((enum traffic_gap)miss);
    }
}

static int64_t count_misses(const struct tls_client *client, size_t miss)
{
    switch (miss) {
    case MISS_UNTAPPED:
        return MAX(client->hellos - client->connections, 0);
    case MISS_REFUSED:
        return client->refusal != NULL;
    case MISS_LATE:
        return client->hellos > 0 && client->first_hello_ns < client->attached_ns;
    case MISS_FOUND:
        return client->was_found;
    default:
        return client->tally.gaps[miss];
    }
}

static bool remark(struct ledger *ledger, const char *value, const struct buf *text, bool attention,
                   struct error *err)
{
    const struct remark stated = {
        .topic = TRAFFIC_TOPIC, .value = value, .text = buf_text(text), .attention = attention};

    return text->failed ? fail_memory(err) : writer_add_remark(ledger->writer, NULL, &stated, err);
}

/* Says it on stderr too, and empties `text`. */
static bool tell(struct ledger *ledger, const char *value, struct buf *text, struct error *err)
{
    bool ok = remark(ledger, value, text, !text_equal(value, "read"), err);

    report_note("--tls: %s", buf_text(text));
    buf_free(text);
    return ok;
}

static void name_programs(const struct tls_outcome *outcome, size_t miss, struct buf *text)
{
    const char *named[MOST_PROGRAMS_NAMED + 1] = {0};
    const char *refusal = NULL;
    size_t count = 0;

    for (size_t i = 0; i < outcome->clients.count; i++) {
        const struct tls_client *client = outcome->clients.items[i];

        if (count_misses(client, miss) == 0)
            continue;
        refusal = client->refusal;
        if (!*client->program || is_one_of(client->program, named))
            continue;
        if (count == MOST_PROGRAMS_NAMED) {
            buf_add_text(text, " and others");
            break;
        }
        buf_printf(text, "%s%s", count == 0 ? ", in " : ", ", client->program);
        named[count++] = client->program;
    }
    if (miss == MISS_REFUSED && refusal)
        buf_printf(text, " (%s)", refusal);
}

static bool tell_misses(const struct tls_outcome *outcome, struct ledger *ledger, struct error *err)
{
    struct buf text = {0};

    for (size_t miss = 0; miss < MISS_COUNT; miss++) {
        int64_t count = 0;

        for (size_t i = 0; i < outcome->clients.count; i++)
            count += count_misses(outcome->clients.items[i], miss);
        if (count == 0)
            continue;
        buf_printf(&text, "steps may be missing: %s: %" PRId64, miss_text(miss), count);
        name_programs(outcome, miss, &text);
        if (!tell(ledger, "blind", &text, err))
            return false;
    }
    if (outcome->is_cut)
        buf_add_text(&text, "steps may be missing: the process that taps TLS ended early");
    else if (outcome->lost > 0)
        buf_printf(&text, "steps may be missing: records of traffic that were lost: %" PRId64,
                   outcome->lost);
    else
        return true;
    return tell(ledger, "blind", &text, err);
}

/* What a step's own programs hide, as git does with another library, is not the harness's talk. */
static bool heard_all_of_the_harness(const struct tls_outcome *outcome)
{
    for (size_t i = 0; i < outcome->clients.count; i++) {
        const struct tls_client *client = outcome->clients.items[i];
        bool may_be_harness = client->tally.requests > 0 || !outcome->first_step_ns ||
                              (int64_t)client->process.start_ns < outcome->first_step_ns;

        for (size_t miss = 0; may_be_harness && miss < MISS_COUNT; miss++) {
            if (count_misses(client, miss) > 0)
                return false;
        }
    }
    return !outcome->is_cut && outcome->lost == 0;
}

static bool compare(const struct tls_outcome *outcome, struct ledger *ledger,
                    struct tls_circumstances circumstances, struct error *err)
{
    struct comparison comparison = {
        .is_traffic_whole = heard_all_of_the_harness(outcome),
        .is_transcript_whole = circumstances.is_transcript_whole,
        .is_transcript_final = circumstances.has_exited,
    };
    struct buf text = {0};

    if (!ledger_compare(ledger, &comparison, err))
        return false;
    buf_printf(&text,
               "calls in both the traffic and the transcript: %" PRId64
               "; only in the traffic: %" PRId64 "; only in the transcript: %" PRId64,
               comparison.shared, comparison.omitted, comparison.invented);
    if (comparison.undecided > 0)
        buf_printf(&text, "; in one, where the other is incomplete: %" PRId64,
                   comparison.undecided);
    return tell(ledger, comparison.omitted + comparison.invented > 0 ? "differs" : "read", &text,
                err);
}

bool tls_report_failure(const struct tls_outcome *outcome, struct ledger *ledger, struct error *err)
{
    struct buf text = {0};

    buf_printf(&text, NOTHING_READ, outcome->failure.text);

    bool ok = remark(ledger, "blind", &text, true, err);

    buf_free(&text);
    return ok;
}

bool tls_report(const struct tls_outcome *outcome, struct ledger *ledger,
                struct tls_circumstances circumstances, struct error *err)
{
    struct buf text = {0};
    int64_t replies = 0;

    if (*outcome->failure.text) {
        report_note("--tls: " NOTHING_READ, outcome->failure.text);
        return true;
    }
    for (size_t i = 0; i < outcome->clients.count; i++)
        replies += outcome->clients.items[i]->tally.replies;
    if (!tell_misses(outcome, ledger, err))
        return false;
    if (replies == 0) {
        buf_add_text(&text, "no model reply was read, which does not show that there was none: "
                            "only HTTP/1.1 through OpenSSL to the OpenAI, Anthropic and Gemini "
                            "APIs can be");
        return tell(ledger, "blind", &text, err);
    }
    buf_printf(&text, "model replies read: %" PRId64, replies);
    return tell(ledger, "read", &text, err) &&
           (!circumstances.has_transcript || compare(outcome, ledger, circumstances, err));
}
