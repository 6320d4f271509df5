#include "tui/cli/digests.h"

#include "core/case/digest.h"
#include "tui/cli/command.h"

void report_trajectory_digest(struct casefile *cf, int64_t trajectory)
{
    struct digest digest;
    struct error err;

    if (case_digest_trajectory(cf, trajectory, &digest, &err))
        report_note("digest %s", digest_text(digest).text);
    else
        report_note("no digest: %s", err.text);
}

void report_case_digest(struct casefile *cf)
{
    struct digest digest;
    struct error err;

    if (case_digest(cf, &digest, &err))
        report_note("case digest %s", digest_text(digest).text);
    else
        report_note("no case digest: %s", err.text);
}
