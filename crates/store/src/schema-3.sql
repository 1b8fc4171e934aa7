-- The journal of each attempt by an agent at a work unit. An event is written before what it announces.
CREATE TABLE attempt_events (
    number INTEGER PRIMARY KEY,
    attempt TEXT NOT NULL,
    unit TEXT NOT NULL,
    at TEXT NOT NULL,
    event TEXT NOT NULL
) STRICT;
CREATE INDEX attempt_events_by_attempt ON attempt_events (attempt);
CREATE INDEX attempt_events_by_unit ON attempt_events (unit);
