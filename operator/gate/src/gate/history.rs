//! Undo, and taking turns: whoever takes the lock first finishes what a killed process left.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::{Gate, Scope};
use crate::ask::Notice;
use crate::error::{GateError, Refusal, Result};
use crate::git;
use crate::rules::{Access, Verdict};
use crate::survey::Cover;
use crate::tree::Node;
use crate::undo::{Change, Lock, Phase, Review, Snapshots, Step};
use crate::workspace::PARTIAL;

const WAIT: Duration = Duration::from_millis(20);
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
            // The walls are swept whenever they were written. What is only denied may be the user's own, made since.
            let is_denied = |path: &Path, is_folder| {
                let is_old = |stat| Node::new(path.into(), &stat).stamp.changed <= until;
                self.is_ruled(Verdict::Deny, Access::Edit, path, is_folder)
                    && self.workspace.stat(path).is_ok_and(|stat| stat.is_none_or(is_old))
            };
            let aftermath = self.settle(snapshots, &step, &is_denied, None, until)?;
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
}

pub(super) fn adds_object(change: &Change) -> bool {
    change.before.is_none() && git::owner_of_object(&change.path).is_some()
}

/// The paths of `changes`, without those inside a folder that came or went, and with one for each repository.
pub(super) fn topmost(changes: &[Change]) -> Vec<PathBuf> {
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
