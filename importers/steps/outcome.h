/* How logs say that a task succeeded or failed. Each reads all that the one before it does. */
#pragma once

#include "core/model/trajectory.h"
#include "importers/json/node.h"

/* True and false, or 1 and 0. */
enum outcome outcome_of_flag(const struct node *flag);

/* Inspect's "C" and "I". */
enum outcome outcome_of_grade(const struct node *grade);

/* Any number below 1, as a failure. */
enum outcome outcome_of_reward(const struct node *reward);
