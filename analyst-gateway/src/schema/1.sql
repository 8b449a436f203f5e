-- The issuer's keys. A retired key keeps its row, so that it can never come back to an empty spent set.
CREATE TABLE token_keys (
    tag BYTEA PRIMARY KEY,  -- the first 8 bytes of the key's id
    spki BYTEA NOT NULL,
    position BIGINT NOT NULL,
    not_before BIGINT NOT NULL,
    is_retired BIGINT NOT NULL
) WITHOUT ROWID;

-- No time and no row number: the nonces are random, and lie in their own order.
CREATE TABLE spent (
    key_tag BYTEA NOT NULL,
    nonce BYTEA NOT NULL,
    PRIMARY KEY (key_tag, nonce)
) WITHOUT ROWID;

-- One row: the signed key bundle in force.
CREATE TABLE published (
    id BIGINT PRIMARY KEY,
    bundle BYTEA NOT NULL
) WITHOUT ROWID;
