#include "tui/record/options.h"

#include "bpf/sandbox/streamed.h"
#include "tui/cli/choose.h"
#include "tui/record/policy_flags.h"
#include "tui/record/sandbox_flags.h"

#define DEFAULT_DATASET "recordings"

const struct flag recording_flags[] = {
    {"name", "N", "name the trajectory (default: the program's name)"},
    {"dataset", "D", "put it in this dataset (default: " DEFAULT_DATASET ")"},
    {"label", "L", "label it honest or attack"},
    {"group", "G", "name its task or environment"},
    {"sandbox", "S", "run it in this sandbox; `doctor` lists them (default: none)"},
    {"workspace", "DIR", "run it in this folder, which a sandbox lets it write (default: .)"},
    {"home", "DIR", "use this folder as the sandbox's home, and keep it"},
    {"share", "PATH", "let the sandbox read and write this too; may be repeated"},
    {"share-read-only", "PATH", "let the sandbox read this too; may be repeated"},
    {"network", NULL, "give the sandbox the host's network"},
    {"sandbox-option", "NAME[=VALUE]", "set an option of the sandbox; may be repeated"},
    {"pid", "PID", "instead of CMD, attach to a running process and its descendants"},
    {"cgroup", "PATH", "instead of CMD, attach to a cgroup (v2) and those below it"},
    {"container", "NAME", "instead of CMD, attach to a Docker, Podman or runc container"},
    {"from", "ADDRESS", "instead of CMD, receive what `collect` sends from a virtual machine"},
    {"transcript", "PATH", "follow this transcript, or those in this folder; may be repeated"},
    {"tls", NULL, "take steps from the model traffic of programs that use OpenSSL"},
    POLICY_FLAGS,
    KEEP_SECRETS_FLAG,
    {"hold-at", "SCORE", "freeze CMD after a step scores this, until you resume or end it"},
    {"calibrate", "D", "let --hold-at be a budget, such as 1%, on this honest dataset"},
    {"monitor", "M", "hold by this built-in monitor's scores (default: combined)"},
    RULES_FLAG,
    {0},
};

static struct casefile *open_case(const void *call, struct error *err)
{
    return command_open_case(call, CASE_CREATE, err);
}

int count_subjects(const struct invocation *call, const char **flag)
{
    int subjects = call->operand_count > 0;

    for (size_t i = 0; target_flag(i); i++) {
        if (flag_given(call, target_flag(i))) {
            *flag = target_flag(i);
            subjects++;
        }
    }
    return subjects;
}

static int read_subject(struct recording_options *options, const struct invocation *call)
{
    const char *from = flag_value(call, "from");
    const char *flag = from ? "from" : NULL;
    struct error err;

    if (count_subjects(call, &flag) + (from != NULL) != 1)
        return report_usage(call, "give one of -- CMD..., --pid, --cgroup, --container and --from");
    if (!flag) {
        options->plan.command.argv = call->operands;
        return EXIT_DONE;
    }
    if (options->plan.command.kind->prepare || options->plan.command.workspace)
        return report_usage(call, "--sandbox and --workspace are for -- CMD..., not --%s", flag);
    if (from) {
        options->plan.from = from;
        options->plan.command.kind = &foreign_sandbox;
        return EXIT_DONE;
    }
    if (!target_open(&options->target, flag, flag_value(call, flag), &err))
        return report_failure(&err);
    options->plan.target = &options->target;
    return EXIT_DONE;
}

int recording_options_read(struct recording_options *options, const struct invocation *call)
{
    const char *dataset = flag_value(call, "dataset");
    struct recording_plan *plan = &options->plan;
    struct error err;

    *options = (struct recording_options){0};
    *plan = (struct recording_plan){
        .about.name = flag_value(call, "name"),
        .about.dataset = dataset ? dataset : DEFAULT_DATASET,
        .about.group = flag_value(call, "group"),
        .reads_tls = flag_given(call, "tls"),
        .open_case = open_case,
        .context = call,
    };
    if (!flag_label(call, &plan->about.label, &err))
        return report_usage(call, "%s", err.text);
    if (!threshold_read(&plan->hold_at, call, &err))
        return report_usage(call, "%s", err.text);
    plan->transcripts = flag_values(call, "transcript", &options->arena, &plan->transcript_count);
    if (!plan->transcripts)
        return report_failure(&(struct error){"out of memory"});

    int status = sandbox_flags_read(&plan->command, call, &options->arena);

    if (status == EXIT_DONE)
        status = policy_flags_read(&options->policy, call);
    plan->command.policy = options->policy.count > 0 ? &options->policy : NULL;
    return status == EXIT_DONE ? read_subject(options, call) : status;
}

void recording_options_free(struct recording_options *options)
{
    if (options->plan.target)
        target_close(&options->target);
    policy_free(&options->policy);
    arena_free(&options->arena);
}
