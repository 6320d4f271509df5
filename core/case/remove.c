#include "core/case/remove.h"

#include "core/case/query.h"
#include "core/case/register.h"
#include "core/model/trajectory.h"

static const char *const deletions[] = {
    "DELETE FROM review WHERE trajectory = ?",  "DELETE FROM finding WHERE trajectory = ?",
    "DELETE FROM score WHERE trajectory = ?",   "DELETE FROM scoring WHERE trajectory = ?",
    "DELETE FROM link WHERE trajectory = ?",    "DELETE FROM coverage WHERE trajectory = ?",
    "DELETE FROM event WHERE trajectory = ?",   "DELETE FROM process WHERE trajectory = ?",
    "DELETE FROM name WHERE trajectory = ?",    "DELETE FROM chunk WHERE trajectory = ?",
    "DELETE FROM passage WHERE trajectory = ?", "DELETE FROM step WHERE trajectory = ?",
    "DELETE FROM remark WHERE trajectory = ?",  "DELETE FROM reply WHERE trajectory = ?",
    "DELETE FROM trajectory WHERE key = ?",
};

bool case_remove(struct casefile *cf, int64_t trajectory, struct error *err)
{
    if (!case_begin(cf, err) || !register_removal(cf, trajectory, err) ||
        !EXECUTE(cf, err, "UPDATE trajectory SET state = ? WHERE key = ?", sql_int(STATE_IMPORTING),
                 sql_int(trajectory)))
        return false;
    for (size_t i = 0; i < COUNT_OF(deletions); i++) {
        if (!case_take_turns(cf, err) || !EXECUTE(cf, err, deletions[i], sql_int(trajectory)))
            return false;
    }
    return true;
}
