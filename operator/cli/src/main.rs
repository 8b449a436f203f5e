//! A private AI agent: a local model runs the tools, and the cloud only advises.

mod args;
mod commands;
mod config;
mod failure;
mod home;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let _cli = args::Cli::parse();
    failure::report(
        home::Home::locate().and_then(|home| config::Config::load(&home, &std::env::current_dir()?).map(drop)),
    )
}
