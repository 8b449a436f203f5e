//! The issuer's command line.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};
use secrecy::ExposeSecret;
use snowclaw_issuer::{Account, Accounts, Config, Credential, Issuer, Name, keys};
use snowclaw_service::{
    Listen, PerAddress, Server, folder,
    state::{Location, Rotation, SYNC_INTERVAL},
};
use snowclaw_wire::envelope::{Endpoint, settings};

const CONFIG: &str = "issuer.toml";

/// A Privacy Pass issuer: it knows who paid, and not what for.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// The folder that holds issuer.toml and the keys
    #[arg(long, global = true, default_value = ".")]
    dir: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a token key and write a commented configuration
    Init {
        /// The gateway whose key bundle to witness
        #[arg(long, value_name = "URL")]
        gateway: Endpoint,
        /// A SQLite file, or a postgres:// URL
        #[arg(long, default_value = "accounts.db")]
        database: String,
        #[command(flatten)]
        server: Box<Listen>,
    },
    /// Check the configuration, keys, certificate and database, and try the gateway
    Check,
    /// Serve until SIGTERM, then let open requests finish
    Serve,
    /// Add a token key; a running issuer takes it up by itself
    Rotate {
        /// Seconds until it is offered: the time there is to copy token-keys.toml to every replica
        #[arg(long, default_value_t = 600)]
        delay_s: u32,
        /// Seconds from then until the older keys retire and their unspent tokens expire (90 days)
        #[arg(long, default_value_t = 90 * 86_400)]
        overlap_s: u32,
    },
    /// Print a new credential for the admin routes, in place of any before it
    AdminCredential,
    /// Manage accounts and credit
    #[command(subcommand)]
    Account(AccountCommand),
}

#[derive(Subcommand)]
enum AccountCommand {
    /// Open an account, and print its credential, which is not stored
    Add { name: Name },
    /// Add credit; the same payment id is credited once
    Credit {
        name: Name,
        tokens: u64,
        /// The payment's id, such as an invoice number
        #[arg(long, value_name = "ID")]
        payment: Name,
    },
    /// Print a new credential for an account, in place of its old one
    Reset { name: Name },
    /// Print every account's name, tokens credited, tokens issued and credit left, separated by tabs
    List,
}

fn main() -> ExitCode {
    let Args { dir, command } = Args::parse();
    snowclaw_service::run_main(async {
        match command {
            Command::Init { gateway, database, server } => init(&dir, &gateway, &database, &server),
            Command::Check => {
                let (config, issuer) = open(&dir).await?;
                config.server.report(&dir, issuer.probe().await)
            }
            Command::Serve => {
                let (config, issuer) = open(&dir).await?;
                Server::bind(&dir, &config.server, config.limits)?.throttled(config.per_address).serve(issuer).await
            }
            Command::Rotate { delay_s, overlap_s } => {
                keys::rotate(&dir, Rotation { delay: delay_s.into(), overlap: overlap_s.into() })?;
                eprintln!("The new key starts in {delay_s} s, and the others retire {overlap_s} s after that.");
                Ok(())
            }
            Command::AdminCredential => {
                settings::read::<Config>(&dir.join(CONFIG))?;
                print_credential(&keys::reset_admin(&dir)?)
            }
            Command::Account(command) => account(open(&dir).await?.1.accounts(), command).await,
        }
    })
}

fn init(dir: &Path, gateway: &Endpoint, database: &str, server: &Listen) -> Result<()> {
    database.parse::<Location>().map_err(|error| anyhow!("--database: {error}"))?;
    folder::prepare(dir, CONFIG)?;
    keys::ensure(dir)?;
    let config = format!(
        include_str!("issuer.toml.in"),
        gateway = settings::quote(gateway),
        database = settings::quote(database),
        sync_s = SYNC_INTERVAL.as_secs(),
        server = server.template()?,
        per_address = PerAddress::template().trim_end(),
    );
    folder::write(&dir.join(CONFIG), &config)?;
    eprintln!("Wrote {} and a token key. Open an account with `account add NAME`.", dir.join(CONFIG).display());
    Ok(())
}

async fn open(dir: &Path) -> Result<(Config, Issuer)> {
    let config = settings::read(&dir.join(CONFIG))?;
    let issuer = Issuer::open(dir, &config).await?;
    Ok((config, issuer))
}

async fn account(accounts: Accounts<'_>, command: AccountCommand) -> Result<()> {
    let credential = Credential::generate();
    match command {
        AccountCommand::Add { name } => {
            accounts.open(&name, &credential).await.map(|_| print_credential(&credential))?
        }
        AccountCommand::Reset { name } => {
            accounts.reset(&name, &credential).await.map(|_| print_credential(&credential))?
        }
        AccountCommand::Credit { name, tokens, payment } => {
            print_account(&accounts.credit(&name, tokens, &payment).await?)
        }
        AccountCommand::List => {
            let mut page = accounts.list_after("").await?;
            while let Some(last) = page.last() {
                page.iter().try_for_each(print_account)?;
                page = accounts.list_after(&last.account).await?;
            }
            Ok(())
        }
    }
}

fn print_credential(credential: &Credential) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", credential.secret().expose_secret())?)
}

fn print_account(Account { account, credited, issued }: &Account) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{account}\t{credited}\t{issued}\t{}", credited - issued)?)
}
