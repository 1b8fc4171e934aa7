-- A key outlives its run, so that a submission which is sent again after the run has been pruned is not run again.
CREATE TABLE lasting_keys (
    client TEXT NOT NULL,
    key TEXT NOT NULL,
    content TEXT NOT NULL,
    run TEXT NOT NULL,
    PRIMARY KEY (client, key)
) STRICT, WITHOUT ROWID;
INSERT INTO lasting_keys SELECT client, key, content, id FROM submission_keys JOIN runs ON run = number;
DROP TABLE submission_keys;
ALTER TABLE lasting_keys RENAME TO submission_keys;

-- The runs that a submission names as the earlier rounds of its request. A copy from Temporal may name one that is not here.
CREATE TABLE earlier_rounds (
    submission TEXT NOT NULL REFERENCES submissions (hash),
    run TEXT NOT NULL,
    PRIMARY KEY (submission, run)
) STRICT, WITHOUT ROWID;
CREATE INDEX earlier_rounds_by_run ON earlier_rounds (run);
INSERT INTO earlier_rounds
SELECT hash, value ->> 'run' FROM submissions JOIN objects USING (hash), json_each(body, '$.origin.request.rounds');
