#include "tui/export/forms.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/buf.h"
#include "core/base/strings.h"

/* The first is the default. */
/* clang-format off */
static const struct export_form *const forms[] = {
    &jsonl_form,
    &csv_form,
    &otlp_form,
};
/* clang-format on */

static const struct export_form *form_named(const char *name, struct error *err)
{
    struct buf names = {0};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!name || text_equal(forms[i]->name, name))
            return forms[i];
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        buf_printf(&names, "%s%s", i ? ", " : "", forms[i]->name);
    error_set(err, "there is no format '%s'. The formats are %s", name, buf_text(&names));
    buf_free(&names);
    return NULL;
}

static bool check_flags(const struct invocation *call, const struct export_form *chosen,
                        struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (const char *const *flag = forms[i]->flags; flag && *flag; flag++) {
            if (flag_given(call, *flag) && !(chosen->flags && is_one_of(*flag, chosen->flags)))
                return fail(err, "--%s goes with --format %s", *flag, forms[i]->name);
        }
    }
    return !chosen->check || chosen->check(call, err);
}

const struct export_form *export_form_for(const struct invocation *call, struct error *err)
{
    const struct export_form *form = form_named(flag_value(call, "format"), err);

    return form && check_flags(call, form, err) ? form : NULL;
}

int export_exact_digits(double number)
{
    char text[32];

    (void)snprintf(text, sizeof text, "%.*g", DBL_DIG, number);
    return strtod(text, NULL) == number ? DBL_DIG : DBL_DECIMAL_DIG;
}
