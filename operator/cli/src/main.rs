//! A private AI agent: a local model runs the tools, and the cloud only advises.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod args;
mod commands;
mod config;
mod dispatch;
mod failure;
mod gate_setup;
mod home;
mod key;
mod masking;
mod models;
mod network;
mod roles;
mod terminal;

use std::process::ExitCode;

fn main() -> ExitCode {
    failure::report(roles::main())
}
