#include "tui/record/policy_flags.h"

#include "bpf/privilege.h"
#include "core/base/strings.h"

int policy_flags_read(struct policy *policy, const struct invocation *call)
{
    struct error err;

    policy->report_only = flag_given(call, "report-only");
    for (size_t i = 0; i < call->flag_count; i++) {
        const struct given_flag *flag = &call->flags[i];

        if (text_equal(flag->name, "policy") &&
            !policy_read_file(policy, flag->value, privilege_user_home(), &err))
            return report_failure(&err);
        if (policy_is_word(flag->name) && !policy_add(policy, flag->name, flag->value, NULL, &err))
            return report_usage(call, "%s", err.text);
    }
    if (policy->count == 0 && !policy->report_only && !flag_given(call, "policy"))
        return EXIT_DONE;
    if (policy_check(policy, &err) &&
        (call->operand_count > 0 || fail(&err, "a policy is for -- CMD...: it cannot be enforced "
                                               "on what is running already")))
        return EXIT_DONE;
    return report_usage(call, "%s", err.text);
}
