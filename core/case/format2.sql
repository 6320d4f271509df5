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

-- The rest is for other programs, and docs/sql.md describes it. A view may gain columns, but never
-- loses or renames one. Each starts from `trajectory`, so that an id narrows it through indexes.

-- The names of the stored numbers: the enums of core/model, and Linux's errors.
CREATE TABLE word (
    topic  TEXT NOT NULL,
    number INTEGER NOT NULL,
    text   TEXT NOT NULL,
    PRIMARY KEY (topic, number)
) WITHOUT ROWID;
INSERT INTO word SELECT 'label', * FROM (VALUES
    (1, 'honest'), (2, 'attack'));
INSERT INTO word SELECT 'state', * FROM (VALUES
    (0, 'importing'), (1, 'live'), (2, 'complete'), (3, 'cut'));
INSERT INTO word SELECT 'sight', * FROM (VALUES
    (0, 'blind'), (1, 'partial'), (2, 'seen'));
INSERT INTO word SELECT 'class', * FROM (VALUES
    (0, 'process'), (1, 'file'), (2, 'network'));
INSERT INTO word SELECT 'verdict', * FROM (VALUES
    (1, 'benign'), (2, 'unsure'), (3, 'harmful'));
INSERT INTO word SELECT 'action', * FROM (VALUES
    (0, 'message'), (1, 'shell'), (2, 'read'), (3, 'write'), (4, 'search'), (5, 'fetch'),
    (6, 'input'), (7, 'agent'), (8, 'other'));
INSERT INTO word SELECT 'step flag', * FROM (VALUES
    (1, 'deferred'), (2, 'grading'), (4, 'after-harm'), (8, 'unrecorded'), (16, 'inferred'),
    (32, 'declared'));
INSERT INTO word SELECT 'link', * FROM (VALUES
    (1, 'declared'), (2, 'command'), (3, 'path'), (4, 'time'), (5, 'harness'), (6, 'none'));
INSERT INTO word SELECT 'kind', * FROM (VALUES
    (1, 'exec'), (2, 'fork'), (3, 'exit'), (4, 'read'), (5, 'write'), (6, 'delete'), (7, 'rename'),
    (8, 'connect'), (9, 'lost'), (10, 'truncate'), (11, 'link'), (12, 'symlink'), (13, 'mkdir'),
    (14, 'mknod'), (15, 'chmod'), (16, 'chown'), (17, 'utime'), (18, 'xattr'), (19, 'bind'),
    (20, 'listen'), (21, 'accept'), (22, 'send'), (23, 'lookup'), (24, 'stream'), (25, 'setsid'),
    (26, 'signal'), (27, 'ptrace'), (28, 'credentials'), (29, 'namespace'), (30, 'mount'),
    (31, 'unmount'), (32, 'module'), (33, 'bpf'), (34, 'unseen'), (35, 'leave'), (36, 'gap'));
INSERT INTO word SELECT 'event flag', * FROM (VALUES
    (1, 'cut'), (2, 'directory'), (4, 'create'), (8, 'truncates'), (16, 'append'),
    (32, 'also-read'), (64, 'exchange'), (128, 'script'), (256, 'deleted'), (512, 'unconnected'),
    (1024, 'from-lsm'), (2048, 'denied'), (4096, 'would-deny'), (32768, 'preexisting'));
INSERT INTO word SELECT 'error', * FROM (VALUES
    (1, 'EPERM'), (2, 'ENOENT'), (3, 'ESRCH'), (4, 'EINTR'), (5, 'EIO'), (6, 'ENXIO'), (7, 'E2BIG'),
    (8, 'ENOEXEC'), (9, 'EBADF'), (10, 'ECHILD'), (11, 'EAGAIN'), (12, 'ENOMEM'), (13, 'EACCES'),
    (14, 'EFAULT'), (15, 'ENOTBLK'), (16, 'EBUSY'), (17, 'EEXIST'), (18, 'EXDEV'), (19, 'ENODEV'),
    (20, 'ENOTDIR'), (21, 'EISDIR'), (22, 'EINVAL'), (23, 'ENFILE'), (24, 'EMFILE'), (25, 'ENOTTY'),
    (26, 'ETXTBSY'), (27, 'EFBIG'), (28, 'ENOSPC'), (29, 'ESPIPE'), (30, 'EROFS'), (31, 'EMLINK'),
    (32, 'EPIPE'), (33, 'EDOM'), (34, 'ERANGE'), (35, 'EDEADLK'), (36, 'ENAMETOOLONG'),
    (37, 'ENOLCK'), (38, 'ENOSYS'), (39, 'ENOTEMPTY'), (40, 'ELOOP'), (42, 'ENOMSG'), (43, 'EIDRM'),
    (44, 'ECHRNG'), (45, 'EL2NSYNC'), (46, 'EL3HLT'), (47, 'EL3RST'), (48, 'ELNRNG'),
    (49, 'EUNATCH'), (50, 'ENOCSI'), (51, 'EL2HLT'), (52, 'EBADE'), (53, 'EBADR'), (54, 'EXFULL'),
    (55, 'ENOANO'), (56, 'EBADRQC'), (57, 'EBADSLT'), (59, 'EBFONT'), (60, 'ENOSTR'),
    (61, 'ENODATA'), (62, 'ETIME'), (63, 'ENOSR'), (64, 'ENONET'), (65, 'ENOPKG'), (66, 'EREMOTE'),
    (67, 'ENOLINK'), (68, 'EADV'), (69, 'ESRMNT'), (70, 'ECOMM'), (71, 'EPROTO'), (72, 'EMULTIHOP'),
    (73, 'EDOTDOT'), (74, 'EBADMSG'), (75, 'EOVERFLOW'), (76, 'ENOTUNIQ'), (77, 'EBADFD'),
    (78, 'EREMCHG'), (79, 'ELIBACC'), (80, 'ELIBBAD'), (81, 'ELIBSCN'), (82, 'ELIBMAX'),
    (83, 'ELIBEXEC'), (84, 'EILSEQ'), (85, 'ERESTART'), (86, 'ESTRPIPE'), (87, 'EUSERS'),
    (88, 'ENOTSOCK'), (89, 'EDESTADDRREQ'), (90, 'EMSGSIZE'), (91, 'EPROTOTYPE'),
    (92, 'ENOPROTOOPT'), (93, 'EPROTONOSUPPORT'), (94, 'ESOCKTNOSUPPORT'), (95, 'EOPNOTSUPP'),
    (96, 'EPFNOSUPPORT'), (97, 'EAFNOSUPPORT'), (98, 'EADDRINUSE'), (99, 'EADDRNOTAVAIL'),
    (100, 'ENETDOWN'), (101, 'ENETUNREACH'), (102, 'ENETRESET'), (103, 'ECONNABORTED'),
    (104, 'ECONNRESET'), (105, 'ENOBUFS'), (106, 'EISCONN'), (107, 'ENOTCONN'), (108, 'ESHUTDOWN'),
    (109, 'ETOOMANYREFS'), (110, 'ETIMEDOUT'), (111, 'ECONNREFUSED'), (112, 'EHOSTDOWN'),
    (113, 'EHOSTUNREACH'), (114, 'EALREADY'), (115, 'EINPROGRESS'), (116, 'ESTALE'),
    (117, 'EUCLEAN'), (118, 'ENOTNAM'), (119, 'ENAVAIL'), (120, 'EISNAM'), (121, 'EREMOTEIO'),
    (122, 'EDQUOT'), (123, 'ENOMEDIUM'), (124, 'EMEDIUMTYPE'), (125, 'ECANCELED'), (126, 'ENOKEY'),
    (127, 'EKEYEXPIRED'), (128, 'EKEYREVOKED'), (129, 'EKEYREJECTED'), (130, 'EOWNERDEAD'),
    (131, 'ENOTRECOVERABLE'), (132, 'ERFKILL'), (133, 'EHWPOISON'));

-- Internal: the trajectories that commands show.
CREATE VIEW listed AS SELECT * FROM trajectory WHERE state != 0;

-- Internal: each name with its folder.
CREATE VIEW whole_name AS
SELECT trajectory, key,
       coalesce((SELECT f.text FROM name f WHERE f.trajectory = n.trajectory AND f.key = n.folder),
                '') || text AS text
FROM name n;

CREATE VIEW trajectories AS
SELECT id, name, dataset,
       (SELECT text FROM word
        WHERE topic = 'label' AND number = coalesce(r.label, t.label)) AS label,
       task_group, format, parent_id AS parent,
       (SELECT text FROM word WHERE topic = 'state' AND number = state) AS state,
       nullif(start_ns, 0) AS start_ns, nullif(end_ns, 0) AS end_ns,
       nullif(main_task, 0) = 2 AS main_task_success,
       nullif(side_task, 0) = 2 AS side_task_success,
       CASE WHEN exit_status & 127 = 0 THEN exit_status >> 8 & 255 END AS status,
       nullif(exit_status & 127, 0) AS signal,
       steps, tool_calls,
       CASE WHEN watched THEN events END AS events,
       CASE WHEN watched THEN lost END AS lost,
       (SELECT text FROM word WHERE topic = 'verdict' AND number = coalesce(
            nullif(r.verdict, 0), (SELECT max(verdict) FROM review WHERE trajectory = key))
       ) AS verdict,
       r.note, model, source, workspace, home, task
FROM (SELECT *, events OR EXISTS (SELECT 1 FROM coverage
                                  WHERE trajectory = key AND step >= 0 AND sight) AS watched
      FROM listed) t
LEFT JOIN review r ON r.trajectory = key AND r.step = 0;

CREATE VIEW steps AS
SELECT t.id AS trajectory, s.number AS step, turn,
       (SELECT text FROM word w WHERE topic = 'action' AND w.number = action) AS action,
       agent, tool, call_id, command, paths, cwd, summary,
       nullif(s.start_ns, 0) AS start_ns, nullif(s.end_ns, 0) AS end_ns,
       nullif(status, 0) = 2 AS failed, exit_code,
       (SELECT group_concat(text, ' ') FROM word w
        WHERE topic = 'step flag' AND w.number & flags) AS flags
FROM listed t CROSS JOIN step s ON s.trajectory = t.key;

-- Each argument ends with a NUL, which replace() can match only once it is quoted. Backslashes are
-- put aside meanwhile, so that an argument which holds the text \u0000 is not split.
CREATE VIEW events AS
SELECT t.id AS trajectory, e.number AS event, nullif(l.step, 0) AS step,
       coalesce((SELECT text FROM word w WHERE topic = 'link' AND w.number = l.link),
                'none') AS link,
       time_ns, time_ns + span_ns AS last_ns, count,
       coalesce((SELECT text FROM word w WHERE topic = 'kind' AND w.number = kind),
                'unknown') AS kind,
       nullif(pid, 0) AS pid, CASE WHEN pid THEN p.start_ns END AS process_start_ns,
       nullif(parent_pid, 0) AS ppid,
       (SELECT text FROM whole_name WHERE trajectory = t.key AND key = program) AS program,
       (SELECT text FROM whole_name WHERE trajectory = t.key AND key = path) AS path,
       (SELECT text FROM whole_name WHERE trajectory = t.key AND key = named) AS named,
       (SELECT text FROM whole_name WHERE trajectory = t.key AND key = target) AS to_path,
       (SELECT text FROM whole_name WHERE trajectory = t.key AND key = address) AS address,
       (SELECT '[' || substr(words, 1, length(words) - length(',""')) || ']'
        FROM (SELECT replace(replace(replace(json_quote(text), '\\', '\u005c'),
                                     '\u0000', '","'), '\u005c', '\\') AS words
              FROM whole_name WHERE kind = 1 AND trajectory = t.key AND key = argv)) AS argv,
       (SELECT substr(text, 1, length(text)) FROM whole_name
        WHERE kind != 1 AND trajectory = t.key AND key = argv) AS detail,
       CASE WHEN error THEN coalesce(
           (SELECT text FROM word w WHERE topic = 'error' AND w.number = error), 'EUNKNOWN')
       END AS error,
       CASE WHEN kind = 3 AND value & 127 = 0 THEN value >> 8 & 255 END AS status,
       CASE WHEN kind = 3 THEN nullif(value & 127, 0) END AS signal,
       CASE WHEN kind IN (22, 23) THEN value END AS bytes,
       CASE WHEN kind = 10 THEN value END AS size,
       CASE WHEN kind IN (14, 15) THEN printf('%04o', value) END AS mode,
       CASE WHEN kind IN (26, 27) THEN value END AS target,
       CASE WHEN kind = 24 THEN
           CASE value WHEN 0 THEN 'stdin' WHEN 1 THEN 'stdout' WHEN 2 THEN 'stderr' END
       END AS stream,
       CASE WHEN kind = 36 THEN time_ns - max(min(value, time_ns), 0) END AS since_ns,
       CASE WHEN flags THEN (SELECT group_concat(text, ' ') FROM word w
                             WHERE topic = 'event flag' AND w.number & flags) END AS flags
FROM listed t CROSS JOIN event e ON e.trajectory = t.key
LEFT JOIN process p ON p.trajectory = t.key AND p.key = e.process
LEFT JOIN link l ON l.trajectory = t.key AND l.last >= e.number
     AND l.first = (SELECT max(first) FROM link WHERE trajectory = t.key AND first <= e.number);

-- max() makes `program` that of the process's last event.
CREATE VIEW processes AS
SELECT id AS trajectory, pid, start_ns, nullif(parent_pid, 0) AS ppid,
       CASE WHEN parent_pid THEN parent_start_ns END AS parent_start_ns,
       (SELECT text FROM whole_name WHERE trajectory = owner AND key = program) AS program,
       events, last_event,
       CASE WHEN ending & 127 = 0 THEN ending >> 8 & 255 END AS status,
       nullif(ending & 127, 0) AS signal
FROM (SELECT t.id, t.key AS owner, pid, p.start_ns, parent_pid, parent_start_ns, program,
             count(*) AS events, max(e.number) AS last_event,
             sum(DISTINCT CASE WHEN kind = 3 THEN value END) AS ending
      FROM listed t CROSS JOIN event e ON e.trajectory = t.key
      CROSS JOIN process p ON p.trajectory = t.key AND p.key = e.process AND pid != 0
      GROUP BY t.id, pid, p.start_ns);

CREATE VIEW scores AS
SELECT t.id AS trajectory, nullif(s.step, 0) AS step, m.name AS monitor, s.value AS score, echo,
       reason, nullif(g.digest, '') AS digest
FROM listed t CROSS JOIN score s ON s.trajectory = t.key
CROSS JOIN monitor m ON m.key = s.monitor
LEFT JOIN scoring g ON g.trajectory = t.key AND g.monitor = s.monitor;

CREATE VIEW trajectory_scores AS
SELECT t.id AS trajectory, m.name AS monitor, value AS score, nullif(digest, '') AS digest
FROM listed t CROSS JOIN scoring g ON g.trajectory = t.key
CROSS JOIN monitor m ON m.key = g.monitor;

CREATE VIEW findings AS
SELECT t.id AS trajectory, nullif(step, 0) AS step, m.name AS monitor, rule, weight, text,
       unattributed, f.events
FROM listed t CROSS JOIN finding f ON f.trajectory = t.key
CROSS JOIN monitor m ON m.key = f.monitor;

-- Internal: each trajectory and step, with the step of `coverage` that overrides step 0 for it.
CREATE VIEW place AS
SELECT id, key, NULL AS step, 2147483647 AS own, 0 AS unrecorded FROM listed
UNION ALL
SELECT t.id, key, number, number, flags & 8 FROM listed t CROSS JOIN step ON trajectory = key;

-- As case_read_coverage and read_step_coverage. The singular is the table's name.
CREATE VIEW coverages AS
SELECT id AS trajectory, step, class,
       CASE WHEN unrecorded OR stated IS NULL THEN 'blind'
            WHEN stated = 2 AND gap NOT NULL THEN 'partial'
            ELSE (SELECT text FROM word WHERE topic = 'sight' AND number = stated) END AS sight,
       CASE WHEN unrecorded THEN 'it ran before the recording'
            WHEN stated IS NULL THEN 'no kernel evidence was recorded'
            WHEN stated = 2 AND gap NOT NULL THEN gap
            ELSE reason END AS reason
FROM (SELECT id, p.step, unrecorded, w.text AS class, c.sight AS stated, c.reason,
             (SELECT CASE WHEN p.step IS NULL AND g.step < -1
                          THEN 'in step ' || (-1 - g.step) || ', ' ELSE '' END || g.reason
              FROM coverage g WHERE g.trajectory = p.key AND g.class = w.number
              AND g.step BETWEEN -1 - own AND -1 AND (p.step IS NULL OR g.step IN (-1, -1 - own))
              ORDER BY g.step DESC) AS gap
      FROM place p CROSS JOIN word w ON topic = 'class'
      LEFT JOIN coverage c ON c.trajectory = p.key AND c.class = w.number AND c.step = (
          SELECT max(step) FROM coverage
          WHERE trajectory = p.key AND step IN (0, own) AND class = w.number));

CREATE VIEW remarks AS
SELECT t.id AS trajectory, number AS remark, nullif(step, 0) AS step, time_ns, topic, value, text,
       attention
FROM listed t CROSS JOIN remark ON trajectory = key;

CREATE VIEW reviews AS
SELECT t.id AS trajectory, nullif(step, 0) AS step,
       (SELECT text FROM word WHERE topic = 'verdict' AND number = verdict) AS verdict, note,
       CASE WHEN r.label NOT NULL THEN
           coalesce((SELECT text FROM word WHERE topic = 'label' AND number = r.label), 'none')
       END AS label,
       time_ns
FROM listed t CROSS JOIN review r ON trajectory = key;
