-- What format 1 keeps for itself. A name that starts with an underscore is closed to staged files.

-- Every applied change, with the old and the new value of each cell, so that it can be taken back.
CREATE TABLE _changes (
  id INTEGER PRIMARY KEY,
  applied_at TEXT NOT NULL,
  origin TEXT NOT NULL,
  kind TEXT NOT NULL,
  summary TEXT NOT NULL,
  digest TEXT, -- SHA-256 of the file, if there was one
  day TEXT, -- what today() gave, if the file called it
  reverted_by INTEGER REFERENCES _changes,
  sql TEXT
) STRICT;
CREATE INDEX _changes_by_digest ON _changes (digest);

CREATE TABLE _changed_rows (
  id INTEGER PRIMARY KEY,
  change_id INTEGER NOT NULL REFERENCES _changes,
  action TEXT NOT NULL CHECK (action IN ('insert', 'update', 'delete')),
  table_name TEXT NOT NULL,
  row_id INTEGER NOT NULL
) STRICT;
CREATE INDEX _changed_rows_by_change ON _changed_rows (change_id);

CREATE TABLE _changed_cells (
  changed_row INTEGER NOT NULL REFERENCES _changed_rows,
  position INTEGER NOT NULL,
  column_name TEXT NOT NULL,
  old ANY,
  new ANY,
  PRIMARY KEY (changed_row, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE _changed_schema (
  id INTEGER PRIMARY KEY,
  change_id INTEGER NOT NULL REFERENCES _changes,
  action TEXT NOT NULL CHECK (action IN ('create', 'drop', 'add column')),
  type TEXT NOT NULL,
  name TEXT NOT NULL,
  detail TEXT NOT NULL -- the object's SQL, or the added column's name
) STRICT;

-- How the columns of an export were mapped, as JSON.
CREATE TABLE _imports (
  table_name TEXT NOT NULL,
  header TEXT NOT NULL,
  fixed TEXT NOT NULL,
  mapping TEXT NOT NULL,
  PRIMARY KEY (table_name, header, fixed)
) STRICT;

-- The full-text index. A record's key is its table's slot, shifted left by 56 bits, plus its id.
-- Triggers only note which keys are stale. SnowClaw splits the text, so no other tool needs a tokenizer.
CREATE TABLE _tables (slot INTEGER PRIMARY KEY CHECK (slot BETWEEN 1 AND 127), name TEXT NOT NULL UNIQUE) STRICT;
CREATE TABLE _stale (key INTEGER NOT NULL) STRICT;
CREATE VIRTUAL TABLE _search USING fts5 (
  words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- `_records` is generated: it lists every record of every table.
CREATE TRIGGER _link_needs_records BEFORE INSERT ON links BEGIN
  SELECT RAISE(ABORT, 'a link joins two records that exist')
  WHERE NOT EXISTS (SELECT 1 FROM _records WHERE table_name = NEW.from_table AND id = NEW.from_id)
    OR NOT EXISTS (SELECT 1 FROM _records WHERE table_name = NEW.to_table AND id = NEW.to_id);
END;

CREATE TRIGGER _link_keeps_records BEFORE UPDATE ON links BEGIN
  SELECT RAISE(ABORT, 'a link joins two records that exist')
  WHERE NOT EXISTS (SELECT 1 FROM _records WHERE table_name = NEW.from_table AND id = NEW.from_id)
    OR NOT EXISTS (SELECT 1 FROM _records WHERE table_name = NEW.to_table AND id = NEW.to_id);
END;

CREATE TRIGGER _account_keeps_currency BEFORE UPDATE OF currency ON accounts WHEN NEW.currency <> OLD.currency BEGIN
  SELECT RAISE(ABORT, 'an account that has amounts keeps its currency')
  WHERE EXISTS (SELECT 1 FROM balances WHERE account_id = OLD.id)
    OR EXISTS (SELECT 1 FROM holdings WHERE account_id = OLD.id)
    OR EXISTS (SELECT 1 FROM transactions WHERE account_id = OLD.id);
END;

CREATE TRIGGER _currency_keeps_decimals BEFORE UPDATE OF decimals ON currencies WHEN NEW.decimals <> OLD.decimals BEGIN
  SELECT RAISE(ABORT, 'a currency that an account uses keeps its decimals')
  WHERE EXISTS (SELECT 1 FROM accounts WHERE currency = OLD.code);
END;

-- ISO 4217 codes in wide use, with their minor units. The owner may add others.
INSERT INTO currencies SELECT value, 0 FROM json_each('["CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"]');
INSERT INTO currencies SELECT value, 2 FROM json_each('[
  "AED", "ARS", "AUD", "BDT", "BRL", "CAD", "CHF", "CNY", "COP", "CZK", "DKK", "EGP", "EUR", "GBP", "HKD", "HUF", "IDR",
  "ILS", "INR", "KES", "LKR", "MAD", "MXN", "MYR", "NGN", "NOK", "NZD", "PEN", "PHP", "PKR", "PLN", "QAR", "RON", "RUB",
  "SAR", "SEK", "SGD", "THB", "TRY", "TWD", "UAH", "USD", "ZAR"]');
INSERT INTO currencies SELECT value, 3 FROM json_each('["BHD", "IQD", "JOD", "KWD", "OMR", "TND"]');
