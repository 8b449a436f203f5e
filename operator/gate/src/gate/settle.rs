//! After a command: taking back what it may not do, and recording the rest as a step.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::history::{adds_object, topmost};
use super::{Gate, Scope};
use crate::ask::Notice;
use crate::error::Result;
use crate::git;
use crate::survey::{Cover, Survey, Test, passes};
use crate::tree::Kind;
use crate::undo::{Change, Phase, Snapshots, State, Step, Unlocked};
use crate::walls::RunsLater;

/// Of what one command made and may not keep, so many files of up to this size are kept as proposals.
const MAX_SALVAGED: usize = 40;
const MAX_SALVAGED_BYTES: usize = 1 << 20;

/// What came of a command.
pub(super) struct Aftermath {
    pub(super) written: Vec<PathBuf>,
    pub(super) reverted: bool,
    /// Its step, if it was recorded.
    pub(super) step: Option<i64>,
}

impl Gate {
    /// Takes back what a command may not do, and records the rest. What changed after `until` is somebody else's.
    pub(super) fn settle(
        &self,
        snapshots: &mut Snapshots,
        step: &Step,
        also_barred: Test<'_>,
        amends: Option<i64>,
        until: i64,
    ) -> Result<Aftermath> {
        let fenced = Cover::from_iter(step.fenced.iter().cloned());
        let (mut survey, mut reverted) = (self.whole_survey()?, false);
        let mut changes = snapshots.differences(&survey.tree)?;
        changes.retain(|change| !fenced.holds(&change.path));
        // The walls come first, and need no room on the disk.
        let barred = self.barred(&survey, &changes, also_barred);
        if !barred.is_empty() {
            self.take_back(snapshots, &barred)?;
            (survey, reverted) = (self.whole_survey()?, true);
        }
        let moved_out = self.moved_out(&survey, &changes);
        let is_written =
            |change: &Change| change.after.is_some_and(|after| after.kind != Kind::Folder || change.before.is_none());
        let written = changes.into_iter().filter(is_written).map(|change| change.path);
        let written: Vec<_> = written.filter(|path| !reverted || survey.tree.get(path).is_some()).collect();

        let recorded = snapshots.plan_update(&survey.tree, &fenced).and_then(|update| {
            snapshots.update(&self.workspace, &update, &AtomicBool::new(false), |database, mut changes| {
                changes.retain(|change| !fenced.holds(&change.path));
                if step.phase == Phase::Hook {
                    return step.finish_hook(database, &changes, amends);
                }
                for change in &mut changes {
                    if survey
                        .tree
                        .get(&change.path)
                        .is_some_and(|node| !node.kind.is_folder() && node.stamp.changed > until)
                    {
                        change.after = Some(State::UNKNOWN);
                    }
                }
                changes.extend(moved_out);
                let pointers = changes.iter().any(adds_object).then(|| git::pointers(&self.workspace, &survey.tree));
                step.finish(database, &changes, pointers)
            })
        });
        let recorded =
            recorded.and_then(|()| snapshots.trim()).map_err(|error| self.note(Notice::NotRecorded(error.to_string())));
        Ok(Aftermath { written, reverted, step: recorded.ok().map(|()| step.number) })
    }

    pub(super) fn keep_unreported(&self, scope: &Scope<'_>, written: &[PathBuf]) -> Result<()> {
        if scope.track_all { self.records.keep_unreported(scope.conversation, written) } else { Ok(()) }
    }

    /// A file from a folder in the owner's `leave_out` that was only moved, to a place that undo would remove. Undo could
    /// not bring it back, so it is recorded as lost, and undo refuses. A tool's own cache is no loss.
    fn moved_out(&self, survey: &Survey, changes: &[Change]) -> Option<Change> {
        let patterns = Some(&self.policy.leave_out).filter(|patterns| !patterns.is_empty())?;
        let new = || changes.iter().filter(|change| change.before.is_none());
        let is_recorded = |path: &&PathBuf| survey.tree.get(path).is_some_and(|node| !node.built);
        let made: Cover = new().map(|change| &change.path).filter(is_recorded).cloned().collect();
        let arrived: HashSet<_> =
            new().filter(|change| made.holds(&change.path)).filter_map(|change| change.after?.identity()).collect();
        let has_moved = |change: &&Change| {
            let unheld = change.before.filter(|before| change.after.is_none() && !before.is_held());
            unheld.and_then(|before| before.identity()).is_some_and(|identity| arrived.contains(&identity))
                && patterns.find_above(&self.workspace.root().join(&change.path), false).is_some()
        };
        changes.iter().find(has_moved).cloned()
    }

    /// Those of `changes` that may not stand: in walls, in what runs later, and in what passes `also`.
    fn barred(&self, survey: &Survey, changes: &[Change], also: Test<'_>) -> Vec<Change> {
        if changes.is_empty() {
            return Vec::new();
        }
        let _unlocked = Unlocked::around(&self.workspace, changes.iter().map(|change| change.path.as_path()));
        let names = RunsLater::new(&self.workspace);
        let is_off_limits = |path: &Path, is_folder| self.policy.walls.is_wall(path) || also(path, is_folder);
        let runs_later = |path: &Path, is_folder| names.holds(survey, path, is_folder);
        let cover = |test| survey.cover_among(changes.iter().map(|change| change.path.as_path()), test);
        let (off_limits, run_later) = (cover(&is_off_limits as Test<'_>), cover(&runs_later as Test<'_>));
        let is_barred = |Change { path, before, after }: &&Change| match (before, after) {
            // All else that is guarded was mounted, and could not be removed.
            (Some(before), None) => {
                before.kind == Kind::Link && (passes(&is_off_limits, path, true) || passes(&runs_later, path, false))
            }
            (Some(before), _) if !before.is_held() => false,
            (_, after) => {
                let is_inert = || after.is_some_and(|after| git::is_inert(&self.workspace, path, after.kind));
                let was_link = before.is_some_and(|before| before.kind == Kind::Link);
                off_limits.holds(path) || run_later.holds(path) && (was_link || !is_inert())
            }
        };
        let barred: Cover = changes.iter().filter(is_barred).map(|change| change.path.clone()).collect();
        let can_go_back = |change: &&Change| change.before.is_none_or(|before| before.is_held());
        changes.iter().filter(|change| barred.holds(&change.path)).filter(can_go_back).cloned().collect()
    }

    /// The files are kept as proposals, since they may be wanted, or even the user's own work of that moment.
    fn take_back(&self, snapshots: &Snapshots, barred: &[Change]) -> Result<()> {
        let files = barred.iter().filter(|change| change.after.is_some_and(|after| after.kind == Kind::File));
        let read = |change: &'_ Change| {
            Some((change.path.clone(), self.workspace.read(&change.path, MAX_SALVAGED_BYTES).ok()?))
        };
        let is_whole = |(_, bytes): &(PathBuf, Vec<u8>)| bytes.len() <= MAX_SALVAGED_BYTES;
        let salvaged: Vec<_> = files.filter_map(read).filter(is_whole).take(MAX_SALVAGED).collect();
        snapshots.revert(&self.workspace, barred)?;
        self.note(Notice::Reverted(topmost(barred)));
        for (path, bytes) in salvaged {
            if let Ok(number) = self.leave_proposal(&self.workspace.root().join(&path), &bytes) {
                self.note(Notice::Proposed { path, number });
            }
        }
        Ok(())
    }
}
