-- The tables of format 1, as agents see them. A released migration never changes.
-- Only what SQLite itself has may be used here, so that the stock SQLCipher tools can write every table.

-- Core

CREATE TABLE journal (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  body TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_day ON journal (day);

CREATE TABLE people (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  relationship_strength INTEGER,
  notes TEXT
) STRICT;

CREATE TABLE contacts (
  id INTEGER PRIMARY KEY,
  person_id INTEGER NOT NULL REFERENCES people,
  kind TEXT NOT NULL, -- such as alias, email, phone, address or birthday
  value TEXT NOT NULL,
  UNIQUE (person_id, kind, value)
) STRICT;

CREATE TABLE meetings (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  title TEXT,
  person_id INTEGER REFERENCES people, -- join further people with links
  place TEXT,
  notes TEXT
) STRICT;
CREATE INDEX meetings_by_day ON meetings (day);
CREATE INDEX meetings_by_person ON meetings (person_id);

CREATE TABLE projects (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL DEFAULT 'active' CHECK (status IN ('planned', 'active', 'paused', 'done', 'dropped')),
  notes TEXT
) STRICT;

CREATE TABLE tasks (
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'scheduled', 'waiting', 'done', 'dropped')),
  due_on TEXT CHECK (due_on IS date(due_on)),
  project_id INTEGER REFERENCES projects,
  notes TEXT
) STRICT;
CREATE INDEX tasks_by_title ON tasks (title);
CREATE INDEX tasks_by_project ON tasks (project_id);

CREATE TABLE documents (
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  location TEXT, -- where the original is kept
  expires_on TEXT CHECK (expires_on IS date(expires_on)),
  body TEXT
) STRICT;
CREATE INDEX documents_by_title ON documents (title);

CREATE TABLE links (
  id INTEGER PRIMARY KEY,
  from_table TEXT NOT NULL, -- any two records; both must exist
  from_id INTEGER NOT NULL,
  to_table TEXT NOT NULL,
  to_id INTEGER NOT NULL,
  relation TEXT NOT NULL DEFAULT 'related',
  UNIQUE (from_table, from_id, to_table, to_id, relation)
) STRICT;
CREATE INDEX links_by_target ON links (to_table, to_id);

CREATE VIEW backlinks (table_name, id, direction, relation, other_table, other_id) AS
SELECT from_table, from_id, 'out', relation, to_table, to_id FROM links
UNION ALL SELECT to_table, to_id, 'in', relation, from_table, from_id FROM links;

-- Planning

CREATE TABLE goals (
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'paused', 'done', 'dropped')),
  unit TEXT,
  baseline TEXT CHECK (baseline = CAST(baseline AS NUMERIC)), -- an exact decimal, such as '82.5'
  baseline_on TEXT CHECK (baseline_on IS date(baseline_on)),
  target TEXT CHECK (target = CAST(target AS NUMERIC)),
  deadline TEXT CHECK (deadline IS date(deadline)),
  notes TEXT
) STRICT;

CREATE TABLE goal_progress (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  goal_id INTEGER NOT NULL REFERENCES goals,
  value TEXT NOT NULL CHECK (value = CAST(value AS NUMERIC)),
  UNIQUE (goal_id, day)
) STRICT;

CREATE TABLE habits (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  started_on TEXT NOT NULL CHECK (started_on IS date(started_on)),
  ended_on TEXT CHECK (ended_on IS date(ended_on) AND (ended_on IS NULL OR ended_on >= started_on))
) STRICT;

CREATE TABLE habit_log (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)), -- a day on which the habit was kept
  habit_id INTEGER NOT NULL REFERENCES habits,
  UNIQUE (habit_id, day)
) STRICT;

CREATE VIEW habit_days AS
-- A habit is scored only on days that have a journal entry.
SELECT h.id AS habit_id, j.day, EXISTS (SELECT 1 FROM habit_log l WHERE l.habit_id = h.id AND l.day = j.day) AS kept
FROM habits h JOIN (SELECT DISTINCT day FROM journal) j
ON j.day BETWEEN h.started_on AND min(coalesce(h.ended_on, '9999'), date('now', 'localtime'));

CREATE VIEW habit_scores AS
-- Coverage is the share of days observed, adherence the share of those kept. NULL is unknown, never zero.
SELECT name, days, count(day) AS observed, sum(kept) AS kept, 1.0 * count(day) / days AS coverage, avg(kept) AS adherence
FROM (
  SELECT id, name, max(0, 1 + CAST(
    julianday(min(coalesce(ended_on, '9999'), date('now', 'localtime'))) - julianday(started_on) AS INTEGER)) AS days
  FROM habits
) LEFT JOIN habit_days ON habit_id = id GROUP BY id;

CREATE TABLE reviews (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  body TEXT NOT NULL,
  period TEXT NOT NULL DEFAULT 'weekly' CHECK (period IN ('daily', 'weekly', 'monthly', 'quarterly', 'yearly')),
  changed_action TEXT -- what will be done differently
) STRICT;
CREATE INDEX reviews_by_day ON reviews (day);

-- Health

CREATE TABLE lab_results (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  test TEXT NOT NULL,
  value REAL,
  value_text TEXT, -- a result that is no plain number, such as '<0.1' or 'negative'
  unit TEXT,
  range_low REAL,
  range_high REAL,
  notes TEXT,
  flag TEXT AS (CASE WHEN value < range_low THEN 'low' WHEN value > range_high THEN 'high'
    WHEN value IS NOT NULL AND coalesce(range_low, range_high) IS NOT NULL THEN 'in range' END) STORED,
  CHECK (value IS NOT NULL OR value_text IS NOT NULL),
  CHECK (range_low <= range_high)
) STRICT;
CREATE INDEX lab_results_by_day ON lab_results (day, test);

CREATE TABLE body_measures (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  measure TEXT NOT NULL, -- such as weight, systolic or sleep
  value REAL NOT NULL,
  unit TEXT
) STRICT;
CREATE INDEX body_measures_by_day ON body_measures (day, measure);

CREATE TABLE meals (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  description TEXT NOT NULL,
  meal TEXT, -- such as breakfast
  kcal REAL CHECK (kcal >= 0)
) STRICT;
CREATE INDEX meals_by_day ON meals (day);

CREATE TABLE supplements (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  dose TEXT,
  status TEXT NOT NULL DEFAULT 'active' CHECK (status IN ('planned', 'active', 'paused', 'stopped')),
  notes TEXT,
  is_current INTEGER AS (status = 'active') STORED -- cannot be written: set status
) STRICT;

-- Finance. An amount is ANY with a check, since an INTEGER column would quietly take 12.00 as 12 cents.

CREATE TABLE currencies (
  code TEXT PRIMARY KEY, -- the usual ones are present
  decimals INTEGER NOT NULL CHECK (decimals BETWEEN 0 AND 9)
) STRICT;

CREATE TABLE accounts (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  currency TEXT NOT NULL REFERENCES currencies, -- of every amount in this account
  status TEXT NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'dormant', 'frozen', 'closing', 'closed')),
  kind TEXT, -- such as checking, card, loan or brokerage
  notes TEXT
) STRICT;

CREATE TABLE balances (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  account_id INTEGER NOT NULL REFERENCES accounts,
  amount_minor ANY NOT NULL CHECK (typeof(amount_minor) = 'integer'), -- a debt is negative
  UNIQUE (account_id, day)
) STRICT;

CREATE TABLE holdings (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  account_id INTEGER NOT NULL REFERENCES accounts,
  asset TEXT NOT NULL,
  quantity TEXT CHECK (quantity = CAST(quantity AS NUMERIC)),
  amount_minor ANY CHECK (typeof(amount_minor) IN ('integer', 'null')), -- part of the account's balance
  UNIQUE (account_id, day, asset)
) STRICT;

CREATE TABLE transactions (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  account_id INTEGER NOT NULL REFERENCES accounts,
  amount_minor ANY NOT NULL CHECK (typeof(amount_minor) = 'integer'), -- spending is negative
  description TEXT,
  category TEXT
) STRICT;
CREATE INDEX transactions_by_account ON transactions (account_id, day, amount_minor);

CREATE VIEW account_balances AS
SELECT a.name, a.status, a.currency, b.day, b.amount_minor FROM accounts a
LEFT JOIN balances b ON b.account_id = a.id AND b.day = (SELECT max(day) FROM balances WHERE account_id = a.id);

CREATE VIEW net_worth AS
-- Sums take in every account but the closed ones, and never add two currencies.
SELECT currency, CASE WHEN amount_minor IS NOT NULL THEN rtrim(format('%s%d.%s', iif(amount_minor < 0, '-', ''),
    abs(amount_minor) / whole, substr(abs(amount_minor) % whole + whole, 2)), '.') END AS amount,
  amount_minor, accounts, without_balance, oldest_balance
FROM (
  SELECT currency, sum(amount_minor) AS amount_minor, count(*) AS accounts, count(*) - count(day) AS without_balance,
    min(day) AS oldest_balance, CAST(format('1%.*s', decimals, '000000000') AS INTEGER) AS whole
  FROM account_balances JOIN currencies ON code = currency WHERE status <> 'closed' GROUP BY currency
);

CREATE VIEW cash_flow AS
SELECT substr(t.day, 1, 7) AS month, a.currency, sum(max(t.amount_minor, 0)) AS in_minor,
  sum(min(t.amount_minor, 0)) AS out_minor
FROM transactions t JOIN accounts a ON a.id = t.account_id WHERE a.status <> 'closed' GROUP BY month, a.currency;

-- Career

CREATE TABLE positions (
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  organization TEXT,
  started_on TEXT CHECK (started_on IS date(started_on)),
  ended_on TEXT CHECK (ended_on IS date(ended_on)),
  notes TEXT
) STRICT;

CREATE TABLE achievements (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  title TEXT NOT NULL,
  position_id INTEGER REFERENCES positions,
  notes TEXT
) STRICT;
CREATE INDEX achievements_by_day ON achievements (day);

CREATE TABLE skills (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  level TEXT,
  notes TEXT
) STRICT;

CREATE TABLE applications (
  id INTEGER PRIMARY KEY,
  day TEXT NOT NULL CHECK (day IS date(day)),
  organization TEXT NOT NULL,
  title TEXT,
  status TEXT NOT NULL DEFAULT 'applied'
    CHECK (status IN ('considering', 'applied', 'interviewing', 'offered', 'accepted', 'rejected', 'withdrawn')),
  notes TEXT
) STRICT;
