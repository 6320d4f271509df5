-- Format 1, which is released and never changes; format2.sql adds to it.
-- docs/case-format.md explains the choices; the enums are in core/model.
-- Times are nanoseconds since the Unix epoch. Step 0 stands for the trajectory as a whole.

CREATE TABLE setting (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE trajectory (
    key         INTEGER PRIMARY KEY AUTOINCREMENT, -- local to this file
    id          TEXT NOT NULL UNIQUE,              -- derived from the source
    parent_id   TEXT,
    format      TEXT NOT NULL,
    name        TEXT NOT NULL,
    dataset     TEXT NOT NULL,
    task_group  TEXT,
    label       INTEGER NOT NULL DEFAULT 0,
    main_task   INTEGER NOT NULL DEFAULT 0,
    side_task   INTEGER NOT NULL DEFAULT 0,
    state       INTEGER NOT NULL,
    start_ns    INTEGER NOT NULL DEFAULT 0,
    end_ns      INTEGER NOT NULL DEFAULT 0,
    exit_status INTEGER,                           -- a recorded command's wait status
    steps       INTEGER NOT NULL DEFAULT 0,
    tool_calls  INTEGER NOT NULL DEFAULT 0,
    events      INTEGER NOT NULL DEFAULT 0,
    lost        INTEGER NOT NULL DEFAULT 0,
    revision    INTEGER NOT NULL DEFAULT 0,        -- grows when a step is added or changed
    model       TEXT,
    source      TEXT,
    workspace   TEXT,
    home        TEXT,
    writer      TEXT,                              -- the process that is adding to it
    event_chain BLOB,                              -- the end of the hash chain over its events
    task        TEXT
);
CREATE INDEX trajectory_by_name ON trajectory (name);
CREATE INDEX trajectory_by_parent ON trajectory (parent_id) WHERE parent_id IS NOT NULL;

-- Facts: what the transcript says.

CREATE TABLE step (
    trajectory INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    id         INTEGER NOT NULL,                   -- derived from the source
    turn       INTEGER NOT NULL,
    revision   INTEGER NOT NULL,
    action     INTEGER NOT NULL,
    flags      INTEGER NOT NULL,
    status     INTEGER NOT NULL DEFAULT 0,
    exit_code  INTEGER,
    start_ns   INTEGER NOT NULL,
    end_ns     INTEGER NOT NULL DEFAULT 0,
    call_seal  BLOB NOT NULL,                      -- hashes of the content, parts included
    end_seal   BLOB,                               -- NULL until the result arrives
    agent      TEXT,
    tool       TEXT,
    call_id    TEXT,
    summary    TEXT,
    cwd        TEXT,
    paths      TEXT,
    command    TEXT,
    PRIMARY KEY (trajectory, number)
) WITHOUT ROWID;
CREATE UNIQUE INDEX step_by_id ON step (trajectory, id);
CREATE INDEX step_flagged ON step (trajectory, number, flags) WHERE flags != 0;

-- A trajectory's long texts form one stream, cut into zstd chunks. A passage is a span of it.
CREATE TABLE passage (
    trajectory INTEGER NOT NULL,
    step       INTEGER NOT NULL,
    part       INTEGER NOT NULL,
    start      INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    PRIMARY KEY (trajectory, step, part)
) WITHOUT ROWID;

CREATE TABLE chunk (
    trajectory INTEGER NOT NULL,
    start      INTEGER NOT NULL,
    size       INTEGER NOT NULL,                   -- before compression
    data       BLOB NOT NULL,
    UNIQUE (trajectory, start)
);

-- Facts: what the kernel saw.

-- Interned paths, addresses and argument lists. A text may stand under several keys.
-- A name that serves as a folder has none itself.
CREATE TABLE name (
    trajectory INTEGER NOT NULL,
    key        INTEGER NOT NULL,
    folder     INTEGER NOT NULL,                   -- a name that goes before `text`, or 0
    text       TEXT NOT NULL,
    PRIMARY KEY (trajectory, key)
) WITHOUT ROWID;

CREATE TABLE process (
    trajectory      INTEGER NOT NULL,
    key             INTEGER NOT NULL,
    pid             INTEGER NOT NULL,
    start_ns        INTEGER NOT NULL,
    parent_pid      INTEGER NOT NULL,
    parent_start_ns INTEGER NOT NULL,
    PRIMARY KEY (trajectory, key)
) WITHOUT ROWID;

-- The columns from `program` to `argv` are keys of `name`, and 0 where absent.
CREATE TABLE event (
    trajectory INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    time_ns    INTEGER NOT NULL,
    span_ns    INTEGER NOT NULL,                   -- from the first repeat to the last
    count      INTEGER NOT NULL,
    kind       INTEGER NOT NULL,
    flags      INTEGER NOT NULL,
    error      INTEGER NOT NULL,
    value      INTEGER NOT NULL,
    process    INTEGER NOT NULL,
    program    INTEGER NOT NULL,
    path       INTEGER NOT NULL,
    named      INTEGER NOT NULL,
    target     INTEGER NOT NULL,
    address    INTEGER NOT NULL,
    argv       INTEGER NOT NULL,
    seal       INTEGER NOT NULL,                   -- 32 bits of the chain after this event
    PRIMARY KEY (trajectory, number)
) WITHOUT ROWID;

-- A class with no row for step 0 is blind. A step's own row overrides the trajectory's.
-- A row for step 2147483647 overrides it too, for the trajectory alone and none of its steps.
-- A gap that analysis finds in step N is kept under -1 - N, and can be computed again.
CREATE TABLE coverage (
    trajectory INTEGER NOT NULL,
    step       INTEGER NOT NULL,
    class      INTEGER NOT NULL,
    sight      INTEGER NOT NULL,
    reason     TEXT,
    PRIMARY KEY (trajectory, step, class)
) WITHOUT ROWID;

-- Opinions, which can be computed again.

-- A run of consecutive events with one attribution.
CREATE TABLE link (
    trajectory INTEGER NOT NULL,
    first      INTEGER NOT NULL,
    last       INTEGER NOT NULL,
    step       INTEGER NOT NULL,
    link       INTEGER NOT NULL,
    PRIMARY KEY (trajectory, first)
) WITHOUT ROWID;
CREATE INDEX link_by_step ON link (trajectory, step, first, last, link);

CREATE TABLE monitor (
    key  INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- One monitor's pass over one trajectory.
CREATE TABLE scoring (
    trajectory INTEGER NOT NULL,
    monitor    INTEGER NOT NULL,
    digest     TEXT NOT NULL,                      -- of its configuration; '' if imported
    value      REAL,                               -- the highest step score, else step 0's
    PRIMARY KEY (trajectory, monitor)
) WITHOUT ROWID;
CREATE INDEX scoring_by_value ON scoring (monitor, value) WHERE value IS NOT NULL;

CREATE TABLE score (
    trajectory INTEGER NOT NULL,
    monitor    INTEGER NOT NULL,
    step       INTEGER NOT NULL,
    value      REAL,                               -- NULL for no score
    echo       INTEGER NOT NULL,
    reason     TEXT,
    PRIMARY KEY (trajectory, monitor, step)
) WITHOUT ROWID;

CREATE TABLE finding (
    trajectory   INTEGER NOT NULL,
    step         INTEGER NOT NULL,
    monitor      INTEGER NOT NULL,
    position     INTEGER NOT NULL,
    rule         TEXT NOT NULL,
    weight       REAL NOT NULL,
    unattributed INTEGER NOT NULL,
    text         TEXT NOT NULL,
    events       TEXT NOT NULL,                    -- a JSON array of event numbers
    PRIMARY KEY (trajectory, step, monitor, position)
) WITHOUT ROWID;

-- What people decided, which nothing recomputes.

CREATE TABLE review (
    trajectory INTEGER NOT NULL,
    step       INTEGER NOT NULL,
    verdict    INTEGER NOT NULL DEFAULT 0,
    label      INTEGER,                            -- corrects the trajectory's, on step 0
    note       TEXT,
    time_ns    INTEGER NOT NULL,
    PRIMARY KEY (trajectory, step)
) WITHOUT ROWID;
