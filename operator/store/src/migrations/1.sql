-- Times are Unix seconds. Columns named `json` belong to the crate that wrote them.

CREATE TABLE conversations (
    -- Never reused, so that a process holding a forgotten conversation cannot write into a new one.
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL UNIQUE,
    updated    INTEGER NOT NULL DEFAULT (unixepoch()),
    local_only INTEGER NOT NULL DEFAULT 0,
    influenced INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE maps (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    json         TEXT NOT NULL
) STRICT;

CREATE TABLE entries (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    thread       TEXT NOT NULL,
    number       INTEGER NOT NULL,
    json         TEXT NOT NULL,
    PRIMARY KEY (conversation, thread, number)
) STRICT;

CREATE TABLE dictionary (
    text    TEXT PRIMARY KEY,
    private INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE local_only_files (
    path BLOB PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- Outlives its conversations: what has left cannot be taken back.
CREATE TABLE ledger (
    id            INTEGER PRIMARY KEY,
    at            INTEGER NOT NULL DEFAULT (unixepoch()),
    conversation  TEXT NOT NULL,
    network       TEXT NOT NULL,
    system        TEXT NOT NULL,
    resent        INTEGER NOT NULL,
    question      TEXT NOT NULL,
    outcome       TEXT,
    answer        TEXT,
    input_tokens  INTEGER,
    output_tokens INTEGER
) STRICT;

CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE typed_lines (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    line         TEXT NOT NULL
) STRICT;
