#include "core/monitors/rules.h"
#include "core/base/strings.h"
#include "tests/fuzz/fuzz.h"

FUZZ(input)
{
    struct error err;
    struct rules *rules = rules_parse_files(&(struct rule_file){"fuzzed", input}, 1, &err);

    insist(rules || starts_with(err.text, "fuzzed"));
    rules_free(rules);
}
