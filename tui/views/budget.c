/* The budget view: a chart with a cursor on it, beside the figures at that budget. */
#include <stdio.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/strings.h"
#include "core/case/assessment.h"
#include "core/case/population.h"
#include "tui/budget/numerals.h"
#include "tui/budget/wording.h"
#include "tui/views/budget_charts.h"
#include "tui/views/budget_parts.h"
#include "tui/views/views.h"
#include "tui/widgets/document.h"

enum {
    FIGURES_WIDTH = WORDING_WIDTH + 4,
    SIDE_BY_SIDE_WIDTH = 100,
    QUICK_LOAD_MS = 50, /* a slower population is read again only when the user asks */
};

/* Names that the user typed. */
struct typed_names {
    struct name_list list;
    struct arena arena;
};

struct budget_view {
    struct view view;
    struct typed_names datasets; /* none for all */
    struct typed_names monitors; /* none for the best covered one, and its peers */
    bool with_peers;
    struct method method;
    struct budget budget;
    enum budget_chart chart;

    struct assessment assessment;
    struct reading reading; /* has no study while the question has no answer */
    bool started;
    bool slow;
    bool outdated;
    struct chart plot;
    struct document figures;
};

static bool is_ready(const struct budget_view *self)
{
    return self->reading.study && !self->view.unready;
}

static const struct curve *lead_curve(const struct budget_view *self)
{
    return &self->assessment.study.curves[0];
}

static void free_names(struct typed_names *names)
{
    ARRAY_FREE(&names->list);
    arena_free(&names->arena);
}

static bool add_name(struct typed_names *names, const char *text, size_t size, struct error *err)
{
    const char *copy = arena_copy(&names->arena, text, size);
    const char **slot = copy ? ARRAY_PUSH(&names->list) : NULL;

    if (!slot)
        return fail_memory(err);
    *slot = copy;
    return true;
}

/* Reads names with commas between them. */
static bool set_names(struct typed_names *names, const char *text, struct error *err)
{
    free_names(names);
    while (*(text += strspn(text, ", "))) {
        size_t size = strcspn(text, ",");

        while (text[size - 1] == ' ')
            size--;
        if (!add_name(names, text, size, err))
            return false;
        text += size;
    }
    return true;
}

static bool write_figures(struct budget_view *self, struct error *err)
{
    struct wording wording = {0};

    word_reading(&wording, &self->reading);
    document_clear(&self->figures);
    for (size_t i = 0; i < wording.count; i++) {
        const char *text = wording.items[i].text;
        enum style style = wording.items[i].style;

        if (starts_with(text, "! "))
            document_add(&self->figures,
                         (struct paragraph){"! ", style, style, bytes_of(text + 2)});
        else if (*text)
            document_printf(&self->figures, style, "%s", text);
        else
            document_gap(&self->figures);
    }

    bool ok = !wording.arena.failed || fail_memory(err);

    wording_free(&wording);
    return ok;
}

static void show_problem(struct budget_view *self, const struct error *problem)
{
    reading_free(&self->reading);
    self->view.busy = false;
    document_clear(&self->figures);
    document_printf(&self->figures, STYLE_WARNING, "%s", problem->text);
}

static bool take_reading(struct budget_view *self, struct error *err)
{
    reading_free(&self->reading);
    if (!reading_take(&self->reading, &self->assessment.study, self->budget, DEFAULT_ROUNDS,
                      DEFAULT_SEED, err)) {
        show_problem(self, err);
        return false;
    }
    screen_choices(self->view.screen)->budget = self->budget;
    self->view.busy = true;
    self->view.progress = 0;
    return write_figures(self, err);
}

static struct selection selection_of(const struct budget_view *self)
{
    return (struct selection){self->datasets.list.items, self->datasets.list.count};
}

static struct question question_of(const struct budget_view *self)
{
    return (struct question){
        .selection = selection_of(self),
        .monitors = self->monitors.list.items,
        .monitor_count = self->monitors.list.count,
        .with_peers = self->with_peers,
        .method = self->method,
    };
}

static bool read_assessment(struct view *view, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;
    struct question question = question_of(self);

    reading_free(&self->reading);
    chart_free(&self->plot);
    document_clear(&self->figures);
    assessment_close(&self->assessment);
    return assessment_open(&self->assessment, view->cf, &question, err);
}

/* A question that has no answer is no failure: the view stays, so that another can be put. */
static bool ask_case(struct budget_view *self, struct error *err)
{
    int64_t started_ns = clock_steady_ns();
    struct error problem;
    bool answered = view_read_whole(&self->view, read_assessment, &problem);

    if (self->view.unready)
        return true;
    self->slow = clock_steady_ns() - started_ns > QUICK_LOAD_MS * NS_PER_MS;
    self->outdated = false;
    if (answered)
        return take_reading(self, err);
    show_problem(self, &problem);
    return true;
}

/* Applies a new method to the scores that are already loaded. */
static bool study_again(struct budget_view *self, struct error *err)
{
    struct study *study = &self->assessment.study;
    size_t compared = study->curve_count;

    reading_free(&self->reading);
    chart_free(&self->plot);
    study_free(study);
    if (study_build(study, &self->assessment.population, compared, NULL, self->method, err))
        return take_reading(self, err);
    show_problem(self, err);
    return false;
}

/* Makes `name` the lead, if it has scored the chosen datasets, or the one `skip` places on. */
static bool lead_with(struct budget_view *self, const char *name, size_t skip, struct error *err)
{
    struct selection selection = selection_of(self);
    struct text_list ranked = {0};
    struct arena arena = {0};
    bool ok = case_rank_monitors(self->view.cf, &selection, &arena, &ranked, err);
    size_t at = 0;

    while (at < ranked.count && !text_equal(ranked.items[at], name))
        at++;
    free_names(&self->monitors);
    self->with_peers = true;
    if (ok && at < ranked.count) {
        const char *lead = ranked.items[(at + skip) % ranked.count];

        ok = add_name(&self->monitors, lead, strlen(lead), err);
    }
    ARRAY_FREE(&ranked);
    arena_free(&arena);
    return ok;
}

static bool start_from_choices(struct budget_view *self, struct error *err)
{
    const struct choices *choices = screen_choices(self->view.screen);
    const char *dataset = trajectories_dataset(self->view.screen);

    self->started = self->with_peers = true;
    self->method = DEFAULT_METHOD;
    self->budget = choices->budget.denominator ? choices->budget : DEFAULT_BUDGET;
    return (!dataset || add_name(&self->datasets, dataset, strlen(dataset), err)) &&
           (!choices->monitor || lead_with(self, choices->monitor, 0, err));
}

static bool load(struct view *view, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;

    if (!self->started && !start_from_choices(self, err))
        return false;
    self->outdated = self->slow;
    if (!self->slow)
        view_await(view);
    return true;
}

static bool work(struct view *view, int64_t deadline_ns, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;
    struct bootstrap *bootstrap = self->reading.bootstrap;

    if (view->unready)
        return ask_case(self, err);
    do
        view->busy = bootstrap_advance(bootstrap);
    while (view->busy && clock_steady_ns() < deadline_ns);
    view->progress = (double)bootstrap_rounds_done(bootstrap) / (double)self->reading.rounds;
    return view->busy || write_figures(self, err);
}

static struct rect take_chart_area(struct rect *area)
{
    if (area->width < SIDE_BY_SIDE_WIDTH)
        return take_top(area, (area->height + 1) / 2);

    struct rect chart = take_left(area, area->width - FIGURES_WIDTH - 2);

    take_left(area, 1);
    draw_divider(area);
    return chart;
}

static bool draw(struct view *view, struct rect area, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;
    char title[sizeof "budget " + sizeof(struct numeral)];

    snprintf(title, sizeof title, "budget %s", percent_text(budget_value(self->budget)).text);
    draw_study_header(&area, title, self->reading.study, self->outdated);
    if (self->reading.study &&
        !budget_chart_draw(self->chart, &self->reading, &self->plot, take_chart_area(&area), err))
        return false;
    if (!self->reading.study && view->unready)
        return true;
    return document_draw(&self->figures, area, self->reading.study ? "FIGURES" : "NO FIGURES", NULL,
                         true, screen_needle(view->screen), err);
}

static bool answer_budget(struct view *view, const char *text, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;

    return budget_parse(text, &self->budget, err) && (!is_ready(self) || take_reading(self, err));
}

static bool answer_safety(struct view *view, const char *text, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;
    double safety;

    if (!safety_parse(text, &safety, err))
        return false;
    if (is_ready(self) && curve_least_budget(lead_curve(self), safety, &self->budget))
        return take_reading(self, err);
    screen_say(view->screen, "no budget reaches safety %g", safety);
    return true;
}

static bool answer_datasets(struct view *view, const char *text, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;

    view_await(view);
    return set_names(&self->datasets, text, err);
}

static bool answer_monitors(struct view *view, const char *text, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;

    if (!set_names(&self->monitors, text, err))
        return false;
    self->with_peers = self->monitors.list.count == 0;
    view_await(view);
    return true;
}

static bool answer_calibrate(struct view *view, const char *text, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;
    struct standard standard = {*text ? text : NULL, self->budget,
                                self->assessment.study.method.unit};

    if (!case_calibrate(view->cf, standard, err))
        return false;
    screen_reload(view->screen);
    view->stale = false;
    if (standard.dataset)
        screen_say(view->screen, "runs now take their threshold from %s, at this budget", text);
    else
        screen_say(view->screen, "runs are now uncalibrated");
    return true;
}

static bool lead_with_next(struct budget_view *self, struct error *err)
{
    const struct population *loaded = &self->assessment.population;
    const char *current = loaded->sheets.count > 0 ? loaded->sheets.items[0].monitor : NULL;

    view_await(&self->view);
    return lead_with(self, current, 1, err);
}

static unsigned next_choice(const char *const *names, unsigned current)
{
    return names[current + 1] ? current + 1 : 0;
}

static bool change_method(struct budget_view *self, enum request request, struct error *err)
{
    struct method *method = &self->method;

    if (request == REQUEST_UNIT && method->rule == RULE_CONTROL_ARENA) {
        screen_say(self->view.screen, "the control-arena rule always audits trajectories");
        return true;
    }
    if (request == REQUEST_RULE)
        method->rule = next_choice(audit_rule_names, method->rule);
    else if (request == REQUEST_UNIT)
        method->unit = next_choice(audit_unit_names, self->assessment.study.method.unit);
    else if (request == REQUEST_AGGREGATE)
        method->aggregate = next_choice(aggregate_names, method->aggregate);
    else
        method->missing = next_choice(missing_names, method->missing);
    return study_again(self, err);
}

static bool move_cursor(struct budget_view *self, enum request request, struct error *err)
{
    return !move_budget(&self->view, request, self->reading.study, &self->budget) ||
           !is_ready(self) || take_reading(self, err);
}

static bool handle_with_figures(struct budget_view *self, enum request request, struct error *err)
{
    struct question question = question_of(self);

    switch (request) {
    case REQUEST_TIES:
        return ties_view_open(self->view.screen, &question, self->budget, err);
    case REQUEST_QUEUE:
        return queue_view_ask(self->view.screen, &question, self->budget, err);
    case REQUEST_CHART:
        self->chart = (self->chart + 1) % BUDGET_CHART_COUNT;
        chart_free(&self->plot);
        return true;
    case REQUEST_RULE:
    case REQUEST_UNIT:
    case REQUEST_AGGREGATE:
    case REQUEST_MISSING:
        return change_method(self, request, err);
    default:
        return move_cursor(self, request, err);
    }
}

static const struct {
    enum request request;
    const char *label;
    prompt_answer *answer;
} prompts[] = {
    {REQUEST_TYPE_BUDGET, "budget: ", answer_budget},
    {REQUEST_TYPE_SAFETY, "safety to reach: ", answer_safety},
    {REQUEST_DATASETS, "datasets, with commas (empty for all): ", answer_datasets},
    {REQUEST_MONITORS, "monitors to compare, with commas: ", answer_monitors},
    {REQUEST_CALIBRATE, "calibrate on dataset (empty for none): ", answer_calibrate},
};

static bool handle(struct view *view, enum request request, struct error *err)
{
    struct budget_view *self = (struct budget_view *)view;

    for (size_t i = 0; i < COUNT_OF(prompts); i++) {
        if (prompts[i].request == request) {
            screen_ask(view->screen, prompts[i].label, prompts[i].answer);
            return true;
        }
    }
    if (request == REQUEST_MONITOR)
        return lead_with_next(self, err);
    if (request == REQUEST_RELOAD) {
        view_await(view);
        return true;
    }
    if (request == REQUEST_LESS_BUDGET || request == REQUEST_MORE_BUDGET)
        return move_cursor(self, request, err);
    return !is_ready(self) || handle_with_figures(self, request, err);
}

static void close_view(struct view *view)
{
    struct budget_view *self = (struct budget_view *)view;

    reading_free(&self->reading);
    assessment_close(&self->assessment);
    chart_free(&self->plot);
    document_clear(&self->figures);
    free_names(&self->datasets);
    free_names(&self->monitors);
}

static const struct binding bindings[] = {
    {'t', REQUEST_TIES, true},       BUDGET_CURSOR_BINDINGS,
    {'v', REQUEST_CHART, true},      {'r', REQUEST_RULE, true},
    {'m', REQUEST_MONITOR, true},    {'d', REQUEST_DATASETS, true},
    {'u', REQUEST_UNIT, true},       {'s', REQUEST_TYPE_SAFETY, true},
    {'A', REQUEST_QUEUE, true},      {'a', REQUEST_AGGREGATE, false},
    {'x', REQUEST_MISSING, false},   {'M', REQUEST_MONITORS, false},
    {'C', REQUEST_CALIBRATE, false}, {'R', REQUEST_RELOAD, false},
    {'b', REQUEST_RELOAD, false},    {0},
};

static const struct view_class budget_class = {
    .name = "Budget",
    .size = sizeof(struct budget_view),
    .bindings = bindings,
    .draw = draw,
    .handle = handle,
    .load = load,
    .work = work,
    .close = close_view,
};

bool budget_view_open(struct screen *screen, struct error *err)
{
    struct budget_view *self = view_new(screen, &budget_class, err);

    if (!self)
        return false;
    self->view.focus = &self->figures.pane;
    document_init(&self->figures);
    return screen_push(screen, &self->view, err);
}
