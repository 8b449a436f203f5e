CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    credential BYTEA NOT NULL UNIQUE,  -- its SHA-256
    credited BIGINT NOT NULL,
    issued BIGINT NOT NULL,
    CHECK (issued <= credited)
) WITHOUT ROWID;

-- A payment's id is its payer's, so that telling the issuer twice credits once.
CREATE TABLE payments (
    id TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    amount BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX payments_by_account ON payments (account);

-- What was charged for, so that asking again is free. There is no time here, and no blinded message.
CREATE TABLE issuances (
    key_id BYTEA NOT NULL,
    account TEXT NOT NULL,
    request BYTEA NOT NULL,        -- a SHA-256 of the blinded messages
    granted BIGINT NOT NULL,
    issued_after BIGINT NOT NULL,  -- the account's `issued`, with this grant
    PRIMARY KEY (key_id, account, request)
) WITHOUT ROWID;

-- The digests of the gateway's key bundles. The current one has not been replaced: its time is 0.
CREATE TABLE bundles (
    digest TEXT PRIMARY KEY,
    replaced_at BIGINT NOT NULL
) WITHOUT ROWID;
