-- What format 2 adds to schema.sql. A case that cannot be written gets an empty stand-in for each
-- table and a copy of each view, so readers need nothing else.

-- Facts: what the recorder states.
CREATE TABLE remark (
    trajectory INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    step       INTEGER NOT NULL,
    time_ns    INTEGER NOT NULL,
    attention  INTEGER NOT NULL,
    topic      TEXT NOT NULL,
    value      TEXT NOT NULL,
    text       TEXT NOT NULL,
    PRIMARY KEY (trajectory, number)
) WITHOUT ROWID;
CREATE INDEX remark_by_step ON remark (trajectory, step);

-- What models and commands answered. Format 1 made this table, and a trigger, on first use.
CREATE TABLE IF NOT EXISTS reply (
    trajectory INTEGER NOT NULL,
    question   BLOB NOT NULL,
    value      REAL,                               -- NULL for an abstention
    reason     TEXT NOT NULL,
    PRIMARY KEY (trajectory, question)
) WITHOUT ROWID;
DROP TRIGGER IF EXISTS reply_removal;

-- The register: what became of each trajectory, in order. docs/integrity.md explains it.
-- It goes by ids, since a row outlives its trajectory.
CREATE TABLE sealing (
    number   INTEGER PRIMARY KEY,
    id       TEXT NOT NULL,
    standing INTEGER NOT NULL,                     -- enum standing, in register.h
    batch    INTEGER NOT NULL,                     -- the same for all that one command wrote
    digest   BLOB,                                 -- NULL unless it was sealed
    manifest BLOB                                  -- what `digest` is the hash of, while it is kept
);
CREATE INDEX sealing_by_id ON sealing (id);
INSERT INTO sealing (id, standing, batch) SELECT id, 1, 0 FROM trajectory WHERE state != 0;
