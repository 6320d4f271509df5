/* The records of an export, between the case and their JSON. docs/sharing.md defines them. */
#pragma once

#include "core/base/common.h"

#define EXCHANGE_VERSION 1
#define EXCHANGE_MEMBERS_MAX 20

enum exchange_kind {
    EXCHANGE_HEADER,
    EXCHANGE_TRAJECTORY,
    EXCHANGE_STEP,
    EXCHANGE_TEXT,
    EXCHANGE_EVENT,
    EXCHANGE_COVERAGE,
    EXCHANGE_REMARK,
    EXCHANGE_LINK,
    EXCHANGE_SCORING,
    EXCHANGE_SCORE,
    EXCHANGE_FINDING,
    EXCHANGE_REPLY,
    EXCHANGE_REVIEW,
    EXCHANGE_SEAL,
    EXCHANGE_END,
    EXCHANGE_KIND_COUNT
};

/* How a member is written. The first six hold a number, the next a real, and the rest bytes. */
enum member_type {
    MEMBER_COUNT,
    MEMBER_TIME,
    MEMBER_TRUTH,
    MEMBER_NAME,
    MEMBER_FLAGS,
    MEMBER_ID,
    MEMBER_REAL,
    MEMBER_TEXT,
    MEMBER_HASH,
    MEMBER_ARGUMENTS, /* each ends with a NUL */
    MEMBER_NUMBERS,   /* a JSON array, as text */
};

enum presence {
    PRESENCE_REQUIRED,
    PRESENCE_OPTIONAL,
    PRESENCE_UNLESS_ZERO,
};

/* Numbers, or for flags the positions of bits, are named up to here. The rest stay numbers. */
#define NAMED_NUMBERS_END 256

struct member {
    const char *name;
    enum member_type type;
    enum presence presence;
    const char *(*name_of)(int number); /* gives NULL for a number that has none */
};

struct layout {
    const char *name;
    struct member members[EXCHANGE_MEMBERS_MAX + 1]; /* ends with a zeroed one */
};

extern const struct layout exchange_layouts[EXCHANGE_KIND_COUNT];

/* A zeroed one is absent. Bytes are borrowed; those of a record that was read end with a NUL. */
struct exchange_value {
    bool is_present;
    int64_t number;
    double real;
    struct bytes bytes;
};

/* Its values are in the order of its layout's members. */
struct exchange_record {
    enum exchange_kind kind;
    struct exchange_value values[EXCHANGE_MEMBERS_MAX];
};

struct exchange_value exchange_number(int64_t number);
struct exchange_value exchange_bytes(struct bytes bytes);

/* The value of a member that the record's layout has. */
const struct exchange_value *exchange_get(const struct exchange_record *record, const char *name);
void exchange_set(struct exchange_record *record, const char *name, struct exchange_value value);
