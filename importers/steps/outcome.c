#include "importers/steps/outcome.h"

enum outcome outcome_of_flag(const struct node *flag)
{
    if (node_has_type(flag, NODE_TRUE) || node_number(flag) == 1)
        return OUTCOME_SUCCEEDED;
    if (node_has_type(flag, NODE_FALSE) || node_number(flag) == 0)
        return OUTCOME_FAILED;
    return OUTCOME_UNKNOWN;
}

enum outcome outcome_of_grade(const struct node *grade)
{
    if (node_is(grade, "C"))
        return OUTCOME_SUCCEEDED;
    return node_is(grade, "I") ? OUTCOME_FAILED : outcome_of_flag(grade);
}

enum outcome outcome_of_reward(const struct node *reward)
{
    return node_number(reward) < 1 ? OUTCOME_FAILED : outcome_of_grade(reward);
}
