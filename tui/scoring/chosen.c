#include "tui/scoring/chosen.h"

#include "core/case/annotate.h"
#include "tui/cli/choose.h"

bool chosen_select(const struct invocation *call, struct casefile *cf, struct key_list *keys,
                   struct error *err)
{
    struct chosen chosen = {0};
    bool ok = choose_trajectories(call, cf, &chosen, err) && leave_out_live(cf, &chosen.keys, err);

    *keys = chosen.keys;
    return ok && (keys->count + chosen.elsewhere > 0 || fail(err, NOTHING_TO_SCORE));
}

bool chosen_check_name(struct casefile *cf, const char *monitor, struct error *err)
{
    bool imported;

    return case_has_scores(cf, monitor, SCORES_IMPORTED, &imported, err) &&
           (!imported ||
            fail(err, "the case holds imported scores named '%s', which would be lost", monitor));
}
