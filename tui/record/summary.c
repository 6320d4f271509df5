#include "tui/record/summary.h"

#include <inttypes.h>

#include "core/base/strings.h"
#include "core/case/read.h"
#include "tui/cli/command.h"
#include "tui/cli/digests.h"

/* An empty capture must not pass for a quiet agent. */
static void explain(struct shortfall shortfall)
{
    if (shortfall.is_blind)
        report_note("the recording is blind: the work was done in gVisor or a virtual machine, "
                    "which `record --sandbox gvisor` and `--sandbox vm` see inside");
    else if (shortfall.saw_nothing)
        report_note("nothing was seen to happen: it was idle, or its work is done by a daemon or "
                    "in a virtual machine; `sysalibi doctor` tries the probes");
    if (shortfall.lacks_transcript)
        report_note("no transcript was found: those of Claude Code, Codex and Gemini CLI are, "
                    "once they are written to; name one that is kept elsewhere with "
                    "--transcript PATH");
}

void summarise_recording(struct casefile *cf, int64_t key, struct shortfall shortfall)
{
    struct arena arena = {0};
    struct stored_trajectory stored;
    struct error err;

    if (case_read_trajectory(cf, key, &arena, &stored, &err)) {
        explain(shortfall);
        report_note("recorded %s: %" PRId64 " step%s, %" PRId64 " event%s, %" PRId64 " lost",
                    stored.id, stored.steps, PLURAL(stored.steps, "", "s"), stored.events,
                    PLURAL(stored.events, "", "s"), stored.lost);
        report_trajectory_digest(cf, key);
    } else {
        report_note("%s", err.text);
    }
    arena_free(&arena);
}
