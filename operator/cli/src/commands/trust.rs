//! `snowclaw trust`: letting a project's own files loosen what the user's configuration says.

use anstyle::Style;
use anyhow::Result;
use snowclaw_gate::ProjectFile;

use crate::failure::Refused;
use crate::roles::Launch;
use crate::terminal::inert_line;
use crate::{gate_setup, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Trust them without a question
    #[arg(long)]
    yes: bool,
    /// Take trust back from all of this project's files
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

pub(crate) fn run(args: Args, launch: &Launch) -> Result<()> {
    let owner = gate_setup::owner(launch)?;
    let files = owner.project_files()?;
    if files.is_empty() {
        terminal::notice("This project has no settings of its own in .snowclaw or .claude.");
    }
    let mut declined = false;
    for file in &files {
        let trusted = !args.revoke && (file.trusted || args.yes || ask(file)?);
        if trusted { owner.trust(file) } else { owner.distrust(file) }?;
        declined |= !trusted && !args.revoke;
        let standing = if trusted { "trusted" } else { "not trusted" };
        terminal::result(format_args!("{standing}: {}", inert_line(&file.path.to_string_lossy())))?;
    }
    if declined { Err(Refused("not all of the project's files are trusted".to_owned()).into()) } else { Ok(()) }
}

fn ask(file: &ProjectFile) -> Result<bool> {
    let name = inert_line(&file.path.to_string_lossy());
    terminal::aside(Style::new().bold(), &name);
    file.text.lines().for_each(|line| terminal::aside(Style::new(), format_args!("│ {line}")));
    for script in &file.scripts {
        terminal::warning(format_args!(
            "Its hooks run {}, which is trusted with it.",
            inert_line(&script.to_string_lossy())
        ));
    }
    let refused = |_| Refused("nothing was trusted: there is no terminal to ask on (`trust` takes --yes)".to_owned());
    Ok(terminal::confirm("Let its hooks, routing and other settings take effect, until it changes?")
        .map_err(refused)?)
}
