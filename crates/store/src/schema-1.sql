-- Content-addressed JSON. Equal intents are one row.
CREATE TABLE objects (
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

-- Each time that something was parsed or read from a file. `hash` names the object that holds the whole record.
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    intent TEXT,
    plan TEXT,
    proposal TEXT,
    at TEXT NOT NULL
) STRICT;
CREATE INDEX submissions_by_intent ON submissions (intent);
CREATE INDEX submissions_by_plan ON submissions (plan);
CREATE INDEX submissions_by_proposal ON submissions (proposal);

CREATE TABLE approvals (
    id TEXT NOT NULL UNIQUE,
    proposal TEXT NOT NULL,
    hash_version INTEGER NOT NULL,
    given_by TEXT NOT NULL,
    at TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_by_proposal ON approvals (proposal);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    submission TEXT NOT NULL REFERENCES submissions (hash),
    -- Unique, so that an approval is good for one run.
    approval TEXT UNIQUE REFERENCES approvals (id),
    status TEXT NOT NULL,
    at TEXT NOT NULL,
    provenance TEXT,
    report TEXT
) STRICT;
CREATE INDEX runs_by_submission ON runs (submission);
CREATE INDEX runs_by_provenance ON runs (provenance);

CREATE TABLE journal (
    run INTEGER NOT NULL,
    position INTEGER NOT NULL,
    at TEXT NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

-- Writes that have begun and whose outcome is not known. It holds a few rows at most, so it has no other index.
CREATE TABLE open_writes (
    run INTEGER NOT NULL,
    call TEXT NOT NULL,
    as_planned TEXT NOT NULL,
    as_sent TEXT NOT NULL,
    PRIMARY KEY (run, call)
) STRICT, WITHOUT ROWID;
