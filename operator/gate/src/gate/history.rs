//! Ending a step, finishing one that a killed process left, and undo.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::{Gate, Scope};
use crate::ask::Notice;
use crate::error::{GateError, Refusal, Result};
use crate::git;
use crate::survey::{Cover, Survey, Test, passes};
use crate::tree::Kind;
use crate::undo::{Change, Lock, Phase, Review, Snapshots, State, Step, Unlocked};
use crate::walls::RunsLater;
use crate::workspace::PARTIAL;

const WAIT: Duration = Duration::from_millis(20);
/// Of what one command made and may not keep, so many files of up to this size are kept as proposals.
const MAX_SALVAGED: usize = 10;
const MAX_SALVAGED_BYTES: usize = 1 << 20;

/// What undo did.
#[derive(Clone, Debug)]
pub struct Undone {
    /// The command or the write that was reverted.
    pub summary: String,
    /// What was reverted. A folder that came or went stands for all that it held.
    pub paths: Vec<PathBuf>,
    /// What was left as it is.
    pub left: Vec<PathBuf>,
}

/// What came of a command.
pub(super) struct Aftermath {
    pub(super) written: Vec<PathBuf>,
    pub(super) reverted: bool,
    /// Its step, if it was recorded.
    pub(super) step: Option<i64>,
}

impl Gate {
    /// Reverts the last change in the workspace, and returns its paths. It refuses to overwrite later work.
    pub fn undo(&self, scope: &mut Scope<'_>) -> Result<Vec<PathBuf>> {
        Ok(self.undo_step(false, scope)?.paths)
    }

    /// As [`Self::undo`]. With `partial` it leaves alone what has changed since or is lost, and reverts the rest.
    pub fn undo_step(&self, partial: bool, scope: &mut Scope<'_>) -> Result<Undone> {
        let lock = self.take_turn(scope)??;
        self.tell(scope);
        self.with_snapshots(&lock, |snapshots| {
            let step = snapshots.last_step()?.ok_or(GateError::NothingToUndo)?;
            let Review { due, later, lost } = self.review_step(snapshots, &step)?;
            if !partial && !lost.is_empty() {
                return Err(Refusal::SnapshotLost(lost).into());
            }
            if !partial && !later.is_empty() {
                return Err(Refusal::LaterWork(later).into());
            }
            lock.mark(true)?;
            snapshots.set_phase(&step, Phase::Writing)?;
            let reverted = snapshots.revert(&self.workspace, &due);
            if reverted.is_ok() { snapshots.forget(&step) } else { snapshots.set_phase(&step, Phase::Done) }?;
            lock.mark(false)?;
            reverted.map(|()| Undone { summary: step.summary, paths: topmost(&due), left: [later, lost].concat() })
        })
    }

    /// Waits for the lock. The outer error ends the call; the inner one only means that there can be no snapshot.
    pub(super) fn take_turn(&self, scope: &mut Scope<'_>) -> Result<Result<Lock>> {
        let mut told = false;
        loop {
            if let Some(lock) = self.try_turn()? {
                return Ok(lock);
            }
            if scope.cancel.load(Ordering::Relaxed) {
                return Err(GateError::Cancelled);
            }
            if !std::mem::replace(&mut told, true) {
                scope.asker.notice(&Notice::Waiting);
            }
            thread::sleep(WAIT);
        }
    }

    /// As [`Self::take_turn`], or `None` where that would wait.
    fn try_turn(&self) -> Result<Option<Result<Lock>>> {
        let file = self.shelf.borrow().lock_file();
        let Some(lock) = Lock::try_take(&file).transpose() else { return Ok(None) };
        match lock.and_then(|lock| self.recover(&lock).map(|()| lock)) {
            // A command may have left something behind the walls, and nobody has looked.
            Err(error) if Lock::is_marked_at(&file) => Err(GateError::Unsettled { file, cause: Box::new(error) }),
            lock => Ok(Some(lock)),
        }
    }

    /// Finishes what a killed process left, and says whether there may have been anything.
    pub(super) fn recover_if_needed(&self) -> Result<bool> {
        let is_marked = Lock::is_marked_at(&self.shelf.borrow().lock_file());
        Ok(is_marked && self.try_turn()?.is_some())
    }

    pub(super) fn with_snapshots<T>(&self, lock: &Lock, work: impl FnOnce(&mut Snapshots) -> Result<T>) -> Result<T> {
        work(self.shelf.borrow_mut().open(lock, self.policy.limits)?)
    }

    pub(super) fn keep_unreported(&self, scope: &Scope<'_>, written: &[PathBuf]) -> Result<()> {
        if scope.track_all { self.records.keep_unreported(scope.conversation, written) } else { Ok(()) }
    }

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
                let pointers = changes.iter().any(adds_object).then(|| git::pointers(&self.workspace, &survey.tree));
                step.finish(database, &changes, pointers)
            })
        });
        let recorded =
            recorded.and_then(|()| snapshots.trim()).map_err(|error| self.note(Notice::NotRecorded(error.to_string())));
        Ok(Aftermath { written, reverted, step: recorded.ok().map(|()| step.number) })
    }

    /// Reverts what can be reverted of a step that was not finished.
    pub(super) fn roll_back(&self, snapshots: &Snapshots, step: &Step) -> Result<()> {
        for change in snapshots.changes(step)? {
            let _ = self.workspace.remove(&change.path.with_file_name(PARTIAL), false);
        }
        snapshots.revert(&self.workspace, &self.review_step(snapshots, step)?.due)?;
        snapshots.forget(step)
    }

    fn recover(&self, lock: &Lock) -> Result<()> {
        let file = self.shelf.borrow().lock_file();
        let until = lock.silent_since()?;
        self.with_snapshots(lock, |snapshots| {
            let Some(step) = snapshots.last_step()?.filter(|step| step.phase != Phase::Done) else { return Ok(()) };
            if step.phase == Phase::Writing {
                self.roll_back(snapshots, &step)?;
                self.note(Notice::RolledBack(step.summary));
                return Ok(());
            }
            let aftermath = self.settle(snapshots, &step, &|_, _| false, None, until)?;
            step.writer.iter().try_for_each(|writer| self.records.keep_unreported(writer, &aftermath.written))?;
            match snapshots.last_step()?.filter(|last| last.number == step.number) {
                Some(Step { phase: Phase::Done, summary, .. }) => self.note(Notice::Interrupted(summary)),
                // Nothing new may begin on top of it.
                Some(_) => return lock.mark(false).and(Err(GateError::Unrecorded)),
                None => {}
            }
            Ok(())
        })?;
        if Lock::is_marked_at(&file) { lock.mark(false) } else { Ok(()) }
    }

    fn review_step(&self, snapshots: &Snapshots, step: &Step) -> Result<Review> {
        let (tree, mut changes) = (self.scan(&AtomicBool::new(false))?, snapshots.changes(step)?);
        // A commit or a tag made since may need the objects that this step added. Git collects them if not.
        if step.pointers.is_some_and(|pointers| pointers != git::pointers(&self.workspace, &tree)) {
            let made: Cover =
                changes.iter().filter(|change| change.before.is_none()).map(|change| change.path.clone()).collect();
            changes.retain(|change| {
                !adds_object(change) || git::owner_of_object(&change.path).is_some_and(|owner| made.holds(owner))
            });
        }
        snapshots.review(&self.workspace, &tree, changes)
    }

    /// Those of `changes` that may not stand.
    fn barred(&self, survey: &Survey, changes: &[Change], also: Test<'_>) -> Vec<Change> {
        if changes.is_empty() {
            return Vec::new();
        }
        let _unlocked = Unlocked::around(&self.workspace, changes.iter().map(|change| change.path.as_path()));
        let names = RunsLater::new(&self.workspace);
        let is_off_limits = |path: &Path, is_folder| self.is_off_limits(path, is_folder) || also(path, is_folder);
        let runs_later = |path: &Path, is_folder| names.holds(survey, path, is_folder);
        let (off_limits, run_later) = (survey.cover(&is_off_limits), survey.cover(&runs_later));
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
        let is_text =
            |(_, bytes): &(PathBuf, Vec<u8>)| bytes.len() <= MAX_SALVAGED_BYTES && str::from_utf8(bytes).is_ok();
        let salvaged: Vec<_> = files.filter_map(read).filter(is_text).take(MAX_SALVAGED).collect();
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

fn adds_object(change: &Change) -> bool {
    change.before.is_none() && git::owner_of_object(&change.path).is_some()
}

/// The paths of `changes`, without those inside a folder that came or went, and with one for each repository.
fn topmost(changes: &[Change]) -> Vec<PathBuf> {
    let (mut paths, mut whole) = (Vec::new(), None::<&Path>);
    for change in changes {
        if !whole.is_some_and(|whole| change.path.starts_with(whole)) {
            let path = git::repository_of(&change.path).filter(|_| !is_steering(&change.path)).unwrap_or(&change.path);
            whole = (path != change.path || change.before.is_none() || change.after.is_none()).then_some(path);
            paths.push(if path.as_os_str().is_empty() { ".".into() } else { path.to_owned() });
        }
    }
    paths
}

fn is_steering(path: &Path) -> bool {
    path.iter().any(|part| part == "hooks" || part == "config" || part == "commondir")
}
