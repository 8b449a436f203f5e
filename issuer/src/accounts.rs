//! Accounts and credit. Every change can be asked for twice and happens once.

use std::str::FromStr;

use anyhow::Result;
use http::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use snowclaw_service::{
    respond, sql,
    state::{Database, Outcome, Statement, Value},
};
use snowclaw_wire::{Digest, digest};

/// The most that one payment may credit. It keeps every sum far from overflow.
pub const MAX_PAYMENT: u64 = 1_000_000_000;

/// The accounts in an issuer's database.
#[derive(Clone, Copy)]
pub struct Accounts<'a>(pub(crate) &'a Database);

/// An account's totals. Its credit is the difference.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Account {
    /// Its name.
    pub account: String,
    /// Tokens paid for.
    pub credited: u64,
    /// Tokens signed.
    pub issued: u64,
}

/// Why a change to an account was not made.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum AccountError {
    #[error("there is no such account")]
    Unknown,
    #[error("that account exists with another credential, or that credential is another account's")]
    Taken,
    #[error("that payment id was already used, for another account or amount")]
    PaymentDiffers,
    #[error("a payment is for 1 to {MAX_PAYMENT} tokens")]
    Amount,
    #[error(transparent)]
    Database(#[from] anyhow::Error),
}

/// The name of an account or of a payment.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

/// What a client shows to fetch tokens. Only its digest is stored; it is random, so a fast digest is enough.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Credential(SecretString);

/// A request for tokens, as far as the accounts care.
pub(crate) struct Order {
    /// The record of the charge is dropped with this key.
    pub(crate) key_id: Digest,
    pub(crate) digest: Digest,
    pub(crate) count: u64,
}

pub(crate) struct Grant {
    pub(crate) count: u64,
    pub(crate) is_repeat: bool,
    pub(crate) credit: u64,
}

impl Accounts<'_> {
    /// Opens an account with no credit.
    pub async fn open(self, name: &Name, credential: &Credential) -> Result<Account, AccountError> {
        let (name, credential) = (name.0.as_str(), &credential.digest());
        let [_, account] = self
            .0
            .run([
                sql!("INSERT INTO accounts VALUES ($1, $2, 0, 0) ON CONFLICT DO NOTHING", name, credential),
                sql!(
                    "SELECT name, credited, issued FROM accounts WHERE name = $1 AND credential = $2",
                    name,
                    credential
                ),
            ])
            .await?;
        accounts(&account)?.pop().ok_or(AccountError::Taken)
    }

    /// Replaces an account's credential. The old one stops working; tokens that were already signed cannot be recalled.
    pub async fn reset(self, name: &Name, credential: &Credential) -> Result<Account, AccountError> {
        let update = "UPDATE accounts SET credential = $2 WHERE name = $1 RETURNING name, credited, issued";
        let [account] = self.0.run([sql!(update, name.0.as_str(), &credential.digest())]).await?;
        accounts(&account)?.pop().ok_or(AccountError::Unknown)
    }

    /// Credits a payment, unless it has been credited before.
    pub async fn credit(self, name: &Name, amount: u64, payment: &Name) -> Result<Account, AccountError> {
        if !(1..=MAX_PAYMENT).contains(&amount) {
            return Err(AccountError::Amount);
        }
        let (name, payment) = (name.0.as_str(), payment.0.as_str());
        let [_, _, account, recorded] = self
            .0
            .run([
                sql!("UPDATE accounts SET issued = issued WHERE name = $1", name),
                sql!(
                    "INSERT INTO payments SELECT $2, name, $3 FROM accounts WHERE name = $1 ON CONFLICT DO NOTHING",
                    name,
                    payment,
                    amount
                ),
                sql!(
                    "UPDATE accounts SET credited = (SELECT coalesce(sum(amount), 0) FROM payments WHERE account = $1)
                     WHERE name = $1 RETURNING name, credited, issued",
                    name
                ),
                sql!("SELECT id FROM payments WHERE account = $1 AND id = $2 AND amount = $3", name, payment, amount),
            ])
            .await?;
        let account = accounts(&account)?.pop().ok_or(AccountError::Unknown)?;
        if recorded.is_empty() { Err(AccountError::PaymentDiffers) } else { Ok(account) }
    }

    /// Up to a thousand accounts whose names come after `name`, in order.
    pub async fn list_after(self, name: &str) -> Result<Vec<Account>> {
        let query = "SELECT name, credited, issued FROM accounts WHERE name > $1 ORDER BY name LIMIT 1000";
        let [rows] = self.0.run([sql!(query, name)]).await?;
        accounts(&rows)
    }

    /// Charges for as much of `order` as the credit covers, or repeats what it was granted before. Signing is
    /// deterministic, so a repeat yields the same signatures and no new token. Gives nothing for an unknown credential.
    pub(crate) async fn charge(self, credential: &Credential, order: &Order) -> Result<Option<Grant>> {
        let key: Vec<Value> = vec![(&credential.digest()).into(), (&order.key_id).into(), (&order.digest).into()];
        let with_count = [key.as_slice(), &[order.count.into()]].concat();
        let [_, recorded, _, account] = self
            .0
            .run([
                // This takes the account's lock, so the balance that the next statement reads is the last word.
                sql!("UPDATE accounts SET issued = issued WHERE credential = $1", &credential.digest()),
                Statement(
                    "INSERT INTO issuances
                     SELECT $2, name, $3, share, issued + share FROM (
                         SELECT name, issued, CASE WHEN credited - issued < $4 THEN credited - issued ELSE $4 END AS share
                         FROM accounts WHERE credential = $1
                     ) AS account WHERE share > 0
                     ON CONFLICT DO NOTHING RETURNING granted",
                    with_count,
                ),
                // For a repeat, `issued` has reached `issued_after` already.
                Statement(
                    "UPDATE accounts SET issued = issued_after FROM issuances
                     WHERE credential = $1 AND key_id = $2 AND account = name AND request = $3 AND issued < issued_after",
                    key.clone(),
                ),
                Statement(
                    "SELECT coalesce(granted, 0), credited - issued FROM accounts
                     LEFT JOIN issuances ON key_id = $2 AND account = name AND request = $3 WHERE credential = $1",
                    key,
                ),
            ])
            .await?;
        let grant = |row: &Vec<Value>| {
            Ok(Grant { count: row[0].number()?, is_repeat: recorded.is_empty(), credit: row[1].number()? })
        };
        account.first().map(grant).transpose()
    }

    /// Drops some of the records of a retired key. Later calls drop the rest, so that none holds the database for long.
    pub(crate) async fn forget_issuances(self, key_id: &Digest) -> Result<()> {
        let delete = "DELETE FROM issuances WHERE key_id = $1 AND (account, request) IN (
                          SELECT account, request FROM issuances WHERE key_id = $1 ORDER BY account, request LIMIT 10000
                      )";
        self.0.run([sql!(delete, key_id)]).await.map(drop)
    }
}

fn accounts(rows: &Outcome) -> Result<Vec<Account>> {
    let account = |row: &Vec<Value>| {
        let account = str::from_utf8(row[0].bytes()?)?.to_owned();
        Ok(Account { account, credited: row[1].number()?, issued: row[2].number()? })
    };
    rows.iter().map(account).collect()
}

impl FromStr for Name {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.@:+".contains(c));
        let name = (is_plain && name.len() <= 200).then(|| Self(name.to_owned()));
        name.ok_or("a name starts with a letter or a digit, goes on with those and -_.@:+ and has at most 200 bytes")
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl Credential {
    /// A fresh credential of 256 random bits.
    pub fn generate() -> Self {
        Self(hex::encode(rand::random::<[u8; 32]>()).into())
    }

    /// The credential itself, to hand to its owner.
    pub fn secret(&self) -> &SecretString {
        &self.0
    }

    /// The credential in a request's `Authorization`.
    pub(crate) fn bearer(fields: &HeaderMap) -> Option<Self> {
        let (scheme, credential) = respond::field(fields, "authorization").split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| credential.trim().to_owned().try_into().ok())?
    }

    pub(crate) fn digest(&self) -> Digest {
        digest(self.0.expose_secret())
    }
}

impl TryFrom<String> for Credential {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_valid = (32..=256).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_valid
            .then(|| Self(text.into()))
            .ok_or("a credential is 32 to 256 random characters of ASCII, without spaces")
    }
}
