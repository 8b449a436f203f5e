//! What stands between the operator and the machine: rules, hooks, the sandbox and undo.

pub mod process;
pub mod teamwork;
