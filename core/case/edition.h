/* Which case format, and which SQLite, this program has. */
#pragma once

/* The format that new cases have, which is the newest that can be read. */
int case_format_version(void);

/* That of the SQLite library in use. */
const char *case_engine_version(void);
