/* Everything that a key can ask for, each listed once. Help and key hints are made from this. */
#pragma once

/* X(NAME, the word for the key hints, the description for help) */
#define REQUESTS(X)                                                                                \
    X(DOWN, "down", "move down")                                                                   \
    X(UP, "up", "move up")                                                                         \
    X(PAGE_DOWN, "page down", "move down a page")                                                  \
    X(PAGE_UP, "page up", "move up a page")                                                        \
    X(FIRST, "first", "go to the first row")                                                       \
    X(LAST, "last", "go to the last row")                                                          \
    X(OPEN, "open", "open what is selected: a row, a fold or the whole text")                      \
    X(NEXT_PANE, "pane", "go to the next pane")                                                    \
    X(PREVIOUS_PANE, "previous pane", "go to the previous pane")                                   \
    X(ZOOM, "zoom", "give this pane the whole window, or share it again")                          \
    X(SEARCH, "search", "search this pane, rows off screen included")                              \
    X(NEXT_MATCH, "next", "go to the next match")                                                  \
    X(PREVIOUS_MATCH, "previous", "go to the previous match")                                      \
    X(SEARCH_ALL, "search all", "search all transcripts and events, here or in the case")          \
    X(SCOPE, "case/trajectory", "search the whole case, or only this trajectory")                  \
    X(LATER_FINDING, "any finding", "open the next finding, in any trajectory")                    \
    X(EARLIER_FINDING, "earlier finding", "open the previous finding, in any trajectory")          \
    X(PROMPT, "go to", "type the number of a step or row, or the name of an action")               \
    X(COPY, "copy", "copy the selected row, or the text of this pane")                             \
    X(PAGER, "pager", "open this pane in $PAGER")                                                  \
    X(MOUSE, "mouse", "turn the mouse on or off")                                                  \
    X(NEXT_STEP, "next step", "go to the next step, from any pane")                                \
    X(PREVIOUS_STEP, "previous step", "go to the previous step, from any pane")                    \
    X(NEXT_FINDING, "finding", "go to the next step with a finding")                               \
    X(PREVIOUS_FINDING, "previous finding", "go to the previous step with a finding")              \
    X(NEXT_DIFFERENCE, "difference", "go to the next steps that differ")                           \
    X(PREVIOUS_DIFFERENCE, "previous difference", "go to the previous steps that differ")          \
    X(NEXT_PART, "next part", "load the next part of a long text")                                 \
    X(PREVIOUS_PART, "previous part", "load the previous part of a long text")                     \
    X(MONITOR, "monitor", "show the next monitor's scores")                                        \
    X(COMPARE, "compare", "mark a trajectory, or put it beside the marked one")                    \
    X(NEXT_CITED, "cited", "go to the next event that this step's findings cite")                  \
    X(PREVIOUS_CITED, "previous cited", "go to the previous such event")                           \
    X(PIVOT, "where", "find every step that touched this file, program or address")                \
    X(SUMMARY, "summary", "sum up the hosts, changed files and programs")                          \
    X(SUBAGENT, "subagent", "open the subagent that this step started, or else the next")          \
    X(PARENT, "parent", "open the step that started this subagent")                                \
    X(ALARM, "alert", "open the live step that last crossed the threshold")                        \
    X(HOLD, "hold", "freeze a live recording; once it is held, resume or end it")                  \
    X(UNFOLD, "unfold", "unfold or fold all routine evidence")                                     \
    X(RAW, "raw", "show the step's records as its source wrote them")                              \
    X(FOLLOW, "follow", "pause or resume following a live recording")                              \
    X(FILTER, "filter", "show only the trajectories that fit a filter")                            \
    X(CLEAR_FILTER, "all", "cancel or clear the filter")                                           \
    X(SORT, "sort", "sort by the next column")                                                     \
    X(REVERSE, "reverse", "reverse the order")                                                     \
    X(NEXT_DATASET, "dataset", "show the next dataset")                                            \
    X(PREVIOUS_DATASET, "previous dataset", "show the previous dataset")                           \
    X(QUEUE, "review", "review what the budget would audit")                                       \
    X(BENIGN, "benign", "mark it benign, and move on")                                             \
    X(UNSURE, "unsure", "mark it unsure, and move on")                                             \
    X(HARMFUL, "harmful", "mark it harmful, and move on")                                          \
    X(VERDICT, "verdict", "give it the next verdict or none, and stay")                            \
    X(NOTE, "note", "write a note on it")                                                          \
    X(LABEL, "label", "correct the label: honest, attack or none")                                 \
    X(PAIR, "pair", "pair an attack with an honest run of the same task")                          \
    X(NEXT_PAIR, "next pair", "go to the next attack and its honest run")                          \
    X(PREVIOUS_PAIR, "previous pair", "go to the previous attack and its honest run")              \
    X(LOCK, "lock", "scroll the two sides together, or each freely")                               \
    X(EFFECTS, "effects", "list the effects that only one side had")                               \
    X(DISAGREEMENT, "monitors", "show where two monitors disagree")                                \
    X(FIRST_MONITOR, "first", "change the first monitor")                                          \
    X(SECOND_MONITOR, "second", "change the second monitor")                                       \
    X(BUDGET, "budget", "show what audit budgets buy")                                             \
    X(LESS_BUDGET, "less", "lower the budget")                                                     \
    X(MORE_BUDGET, "more", "raise the budget")                                                     \
    X(NEXT_THRESHOLD, "threshold", "raise the budget to where the next ties all fit")              \
    X(PREVIOUS_THRESHOLD, "previous threshold", "lower the budget to the threshold before")        \
    X(TYPE_BUDGET, "type", "type a budget")                                                        \
    X(TYPE_SAFETY, "safety", "type a safety, and go to the least budget for it")                   \
    X(CHART, "chart", "show the next chart: safety, ROC or histograms")                            \
    X(RULE, "rule", "use the next rule for ties")                                                  \
    X(UNIT, "unit", "audit steps or whole trajectories")                                           \
    X(AGGREGATE, "aggregate", "score a trajectory by its max, mean or second-highest")             \
    X(MISSING, "missing", "count unscored attacks as uncaught, dropped or audited")                \
    X(DATASETS, "datasets", "choose the datasets")                                                 \
    X(MONITORS, "monitors", "choose the monitors to compare")                                      \
    X(CALIBRATE, "calibrate", "give runs their threshold from a dataset, at this budget")          \
    X(TIES, "ties", "inspect what is tied at the threshold")                                       \
    X(BREAK_TIES, "tie-breaker", "order the ties by the next monitor, and show the gain")          \
    X(COMPARE_TIES, "compare", "mark a row, or put it beside the marked one")                      \
    X(NEXT_HANGING, "attack", "go to the next attack whose fate hangs on the tie")                 \
    X(PREVIOUS_HANGING, "previous attack", "go to the previous such attack")                       \
    X(VISIBILITY, "visibility", "show what each sandbox hides, as last measured")                  \
    X(NEXT_OPERATION, "right", "select the next operation")                                        \
    X(PREVIOUS_OPERATION, "left", "select the previous operation")                                 \
    X(OUTPUT, "output", "scroll through the output of a watched command")                          \
    X(RELOAD, "reload", "read the case again")                                                     \
    X(HELP, "help", "show the keys")                                                               \
    X(REDRAW, "redraw", "draw the screen again")                                                   \
    X(BACK, "back", "go back, or cancel a search")                                                 \
    X(CLOSE, "close", "close this view; quit from the last")                                       \
    X(QUIT, "quit", "quit")

enum request {
    REQUEST_NONE,
#define AS_ENUM(name, hint, description) REQUEST_##name,
    REQUESTS(AS_ENUM)
#undef AS_ENUM
    REQUEST_COUNT
};

const char *request_hint(enum request request);
const char *request_description(enum request request);

/* What the `:` prompt calls it, such as "page-down". */
struct request_name {
    char text[32];
};

struct request_name request_name(enum request request);

/* REQUEST_NONE if there is no such name. */
enum request request_named(const char *name);
