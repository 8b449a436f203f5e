//! The vault's goals, each with its latest value.

use jiff::civil::Date;
use snowclaw_vault::pace::{Goal, Pace};

use crate::{Vault, VaultError};

impl Vault {
    /// The pace of the goal with this title, or of every active goal.
    pub fn pace(&self, title: Option<&str>, today: Date) -> Result<Vec<Pace>, VaultError> {
        let mut statement = self.connection.prepare(
            "SELECT title, unit, baseline, baseline_on, value, day, target, deadline FROM goals
             LEFT JOIN goal_progress ON goal_id = goals.id
               AND day = (SELECT max(day) FROM goal_progress WHERE goal_id = goals.id AND day <= ?2)
             WHERE coalesce(title = ?1 COLLATE NOCASE, status = 'active') ORDER BY goals.id",
        )?;
        let goals = statement.query_map((title, today.to_string()), |row| {
            let text = |column: &str| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
            Ok(Goal {
                title: text("title")?,
                unit: text("unit")?,
                baseline: text("baseline")?,
                baseline_on: text("baseline_on")?,
                current: text("value")?,
                current_on: text("day")?,
                target: text("target")?,
                deadline: text("deadline")?,
            })
        })?;
        let paces = goals.map(|goal| goal.map(|goal| Pace::of(goal, today))).collect::<Result<Vec<_>, _>>()?;
        match title {
            Some(title) if paces.is_empty() => Err(VaultError::NoSuchGoal(title.into())),
            _ => Ok(paces),
        }
    }
}
