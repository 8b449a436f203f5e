//! The issuer's word on which key bundles are everybody's.
//!
//! It fetches the bundle on its own clock, never at a client's prompting, and vouches for only a few in any hour. So a
//! gateway cannot get a bundle for each user past it, even with the relay's help.

use anyhow::{Result, ensure};
use snowclaw_service::{sql, state::Database};
use snowclaw_wire::{Digest, directory::MAX_WITNESSED};

/// How long a replaced bundle stays listed: longer than any relay serves its copy.
const OVERLAP_S: u64 = 3600;

/// Notes that `bundle` is the gateway's current one, if there is room for it.
pub(crate) async fn record(database: &Database, bundle: &Digest, now: u64) -> Result<()> {
    let digest = hex::encode(bundle);
    let digest = digest.as_str();
    let [.., current] = database
        .run([
            // Replicas take turns, or two could each add the last bundle that there is room for.
            sql!("UPDATE issuer_version SET version = version"),
            sql!("DELETE FROM bundles WHERE replaced_at BETWEEN 1 AND $1", now.saturating_sub(OVERLAP_S)),
            sql!(
                "INSERT INTO bundles SELECT $1, 0 WHERE (SELECT count(*) FROM bundles) < $2 ON CONFLICT DO NOTHING",
                digest,
                MAX_WITNESSED as u64
            ),
            sql!(
                "UPDATE bundles SET replaced_at = $2
                 WHERE replaced_at = 0 AND digest <> $1 AND EXISTS (SELECT 1 FROM bundles WHERE digest = $1)",
                digest,
                now
            ),
            sql!("UPDATE bundles SET replaced_at = 0 WHERE digest = $1 RETURNING digest", digest),
        ])
        .await?;
    ensure!(
        !current.is_empty(),
        "the gateway has shown more than {MAX_WITNESSED} key bundles in an hour; the latest must wait"
    );
    Ok(())
}

/// The digests that the directory lists, in hexadecimal.
pub(crate) async fn listed(database: &Database, now: u64) -> Result<Vec<String>> {
    let query = "SELECT digest FROM bundles WHERE replaced_at NOT BETWEEN 1 AND $1 ORDER BY digest";
    let [rows] = database.run([sql!(query, now.saturating_sub(OVERLAP_S))]).await?;
    rows.iter().map(|row| Ok(str::from_utf8(row[0].bytes()?)?.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_gateway_gets_only_four_bundles_witnessed_in_an_hour() {
        let dir = tempfile::tempdir().unwrap();
        let database = Database::open(dir.path(), &"test.db".parse().unwrap(), &crate::SCHEMA, None).await.unwrap();
        let names = |bundles: &[u8]| bundles.iter().map(|&n| hex::encode([n; 32])).collect::<Vec<_>>();
        for n in 1..=4 {
            record(&database, &[n; 32], 10_000).await.unwrap();
        }
        assert!(record(&database, &[5; 32], 10_001).await.is_err());
        assert_eq!(listed(&database, 10_001).await.unwrap(), names(&[1, 2, 3, 4]));

        // The current bundle outlasts any silence, and stays for the overlap once it is replaced.
        assert_eq!(listed(&database, 90_000).await.unwrap(), names(&[4]));
        record(&database, &[5; 32], 90_000).await.unwrap();
        assert_eq!(listed(&database, 90_000 + OVERLAP_S - 1).await.unwrap(), names(&[4, 5]));
        assert_eq!(listed(&database, 90_000 + OVERLAP_S).await.unwrap(), names(&[5]));
    }
}
