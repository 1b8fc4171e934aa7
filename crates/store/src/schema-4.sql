ALTER TABLE approvals ADD COLUMN expires TEXT;
-- The expired approval whose run this one lets go on. That run keeps the first id, and so its idempotency keys.
ALTER TABLE approvals ADD COLUMN renews TEXT REFERENCES approvals (id);
CREATE INDEX approvals_by_renewed ON approvals (renews) WHERE renews IS NOT NULL;

CREATE TABLE rejections (
    run INTEGER PRIMARY KEY REFERENCES runs (number),
    given_by TEXT NOT NULL,
    at TEXT NOT NULL,
    reason TEXT
) STRICT;

-- The key under which a client submitted a run, and the hash of what it sent.
CREATE TABLE submission_keys (
    client TEXT NOT NULL,
    key TEXT NOT NULL,
    content TEXT NOT NULL,
    run INTEGER NOT NULL REFERENCES runs (number),
    PRIMARY KEY (client, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX runs_by_status ON runs (status);

-- Runs whose steps are made on Temporal.
CREATE TABLE places (
    run INTEGER PRIMARY KEY REFERENCES runs (number),
    address TEXT NOT NULL,
    namespace TEXT NOT NULL,
    task_queue TEXT NOT NULL,
    custody TEXT NOT NULL
) STRICT;
