#include "tui/hold/minutes.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>

#include "core/base/strings.h"
#include "core/case/remarks.h"

struct setting_name {
    char text[32];
};

const char *hold_caveat(const char *value)
{
    if (text_equal(value, HOLD_BEFORE))
        return "The call has not run: resuming lets it, and ending refuses it.";
    if (text_equal(value, HOLD_TOLD))
        return "This hold may have come AFTER the call ran, and undoes nothing.";
    if (text_equal(value, HOLD_ASKED))
        return "A hold stops what comes next, and undoes nothing.";
    return "A hold comes AFTER the act that set it off, and undoes nothing.";
}

static void find_open_hold(const struct remark_list *remarks, struct open_hold *hold)
{
    int64_t last_decision = 0;

    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];

        if (!text_equal(remark->topic, HOLD_TOPIC))
            continue;
        if (is_one_of(remark->value, NAMES(HOLD_RESUMED, HOLD_ENDED, HOLD_LAPSED)))
            last_decision = MAX(last_decision, remark->number);
        if (!is_one_of(remark->value, NAMES(HOLD_AFTER, HOLD_BEFORE, HOLD_TOLD, HOLD_ASKED)))
            continue;
        hold->number++;
        if (remark->number > hold->remark.number)
            hold->remark = *remark;
    }
    if (last_decision > hold->remark.number)
        *hold = (struct open_hold){0};
}

bool minutes_read_hold(struct casefile *cf, int64_t trajectory, struct arena *arena,
                       struct open_hold *hold, struct error *err)
{
    struct remark_list remarks = {0};
    bool ok =
        case_read_remarks(cf, (struct step_range){trajectory, 0, INT64_MAX}, arena, &remarks, err);

    *hold = (struct open_hold){0};
    if (ok)
        find_open_hold(&remarks, hold);
    ARRAY_FREE(&remarks);
    return ok;
}

void minutes_add_author(struct buf *out, const struct order *order, const struct ucred *sender)
{
    const struct passwd *user = getpwuid(sender->uid);

    if (user)
        buf_printf(out, "by %s", user->pw_name);
    else
        buf_printf(out, "by user %u", sender->uid);
    buf_printf(out, " (pid %d) on the %s", sender->pid,
               order->from_screen ? "screen" : "command line");
    if (*order->reason)
        buf_printf(out, ": %s", order->reason);
}

static struct setting_name cgroup_setting(int64_t trajectory)
{
    struct setting_name name;

    (void)snprintf(name.text, sizeof name.text, "cgroup:%" PRId64, trajectory);
    return name;
}

bool minutes_set_cgroup(struct casefile *cf, int64_t trajectory, const char *folder,
                        struct error *err)
{
    return case_begin(cf, err) &&
           case_set_setting(cf, cgroup_setting(trajectory).text, folder, err) &&
           case_commit(cf, err);
}

bool minutes_read_cgroup(struct casefile *cf, int64_t trajectory, struct arena *arena,
                         const char **folder, struct error *err)
{
    return case_get_setting(cf, cgroup_setting(trajectory).text, arena, folder, err);
}
