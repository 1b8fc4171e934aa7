-- Runs of gates that count as evidence. `basis` is the hash of the tree, the tools and the policy that they ran on.
CREATE TABLE evidence (
    run INTEGER PRIMARY KEY REFERENCES runs (number),
    basis TEXT NOT NULL,
    version_control TEXT
) STRICT;
CREATE INDEX evidence_by_basis ON evidence (basis);
