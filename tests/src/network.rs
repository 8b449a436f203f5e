//! A network of the three real binaries on loopback, set up by their own commands as three operators would.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use rustix::process::Signal;
use snowclaw_wire::profile::Profile;
use tempfile::TempDir;

use crate::{Client, Daemon, Device, Provider, Run, binary, client, eventually, secret};

/// How a network differs from the simplest one.
#[derive(Clone, Debug, Default)]
pub struct Plan<'a> {
    /// The provider's kind, if not `openai`.
    pub kind: Option<&'a str>,
    /// Whether every hop is TLS, with a certificate of each service's own.
    pub tls: bool,
    /// The hosts of relay, gateway and issuer, if not loopback. Each service then needs a [`crate::Wiretap`] at its URL.
    pub hosts: Option<[Ipv4Addr; 3]>,
    /// Further arguments for the gateway's `init`, such as `--database URL`.
    pub gateway: &'a [&'a str],
    /// The same for the issuer's.
    pub issuer: &'a [&'a str],
}

/// The three services, killed on drop.
#[expect(missing_docs, reason = "the names say it")]
pub struct Network {
    pub relay: Service,
    pub gateway: Service,
    pub issuer: Service,
    root: TempDir,
}

impl Network {
    /// Plain HTTP and SQLite, ready for questions.
    pub fn start(provider: &Provider) -> Self {
        Self::init(provider, &Plan::default()).serve()
    }

    /// Runs each `init`. The services look at each other's keys every second, and have no limit by address to speak of.
    pub fn init(provider: &Provider, plan: &Plan<'_>) -> Self {
        let root = TempDir::new().unwrap();
        let [relay, gateway, issuer] = [("relay", 0), ("gateway", 1), ("issuer", 2)].map(|(role, index)| {
            Service::new(role, root.path().join(role), plan.tls, plan.hosts.map(|hosts| hosts[index]))
        });
        let authorities = root.path().join("authorities.pem");
        if plan.tls {
            fs::write(&authorities, [&relay, &gateway, &issuer].map(Service::certify).concat()).unwrap();
        }
        let trust = plan.tls.then_some(authorities.as_path());
        let (kind, gateway_url, issuer_url) = (plan.kind.unwrap_or("openai"), gateway.url(), issuer.url());
        let upstream = ["--provider", kind, "--provider-url", &provider.url(kind), "--provider-model", "m"];
        relay.init(&["--gateway", &gateway_url], trust);
        gateway.init(&[&["--url", &gateway_url, "--issuer", &issuer_url], &upstream[..], plan.gateway].concat(), trust);
        issuer.init(&[&["--gateway", &gateway_url], plan.issuer].concat(), trust);
        relay.set("bundle_period_s", 1).set("burst", 1_000_000);
        gateway.set("sync_s", 1).set("piece_interval_ms", 50);
        issuer.set("sync_s", 1).set("burst", 1_000_000);

        let relay_url = relay.url();
        let mut arguments = vec!["profile", "--name", "Test", "--relay", &relay_url];
        arguments.extend(trust.iter().flat_map(|file| ["--certificate-authority", file.to_str().unwrap()]));
        fs::write(root.path().join("profile.toml"), gateway.run(&arguments).with_status(0).stdout).unwrap();
        Self { relay, gateway, issuer, root }
    }

    /// Starts the three, and waits until they are healthy.
    #[must_use]
    pub fn serve(mut self) -> Self {
        self.issuer.start();
        self.gateway.start();
        self.relay.start();
        self
    }

    /// The profile's file.
    pub fn profile_file(&self) -> PathBuf {
        self.root.path().join("profile.toml")
    }

    /// The profile.
    pub fn profile(&self) -> Profile {
        snowclaw_wire::envelope::settings::read(&self.profile_file()).unwrap()
    }

    /// Opens an account with this much credit, and returns its credential.
    pub fn account(&self, name: &str, credit: u64) -> String {
        let credential = self.issuer.run(&["account", "add", name]).with_status(0).stdout;
        self.issuer.run(&["account", "credit", name, &credit.to_string(), "--payment", &secret()]).with_status(0);
        credential.trim().to_owned()
    }

    /// Has `device` join, with an account of its own and a full wallet.
    pub fn join(&self, device: &Device) -> Run {
        let profile = self.profile_file();
        let arguments = ["network", "join", profile.to_str().unwrap(), "--account-file", "-"];
        device.run_with_input(&arguments, self.account(&secret(), 1000).as_bytes()).with_status(0)
    }

    /// A client with an account of its own.
    pub fn client(&self) -> Client {
        Client::new(self.profile(), self.account(&secret(), 1_000_000))
    }
}

/// One service: its folder, its addresses and, while it runs, its process.
#[derive(Debug)]
pub struct Service {
    /// Its configuration, keys and database.
    pub dir: PathBuf,
    /// Its public address.
    pub address: SocketAddr,
    /// The provider's key, which every service is started with and the gateway uses.
    pub provider_key: String,
    role: &'static str,
    admin: SocketAddr,
    is_tls: bool,
    daemon: Option<Daemon>,
}

impl Service {
    /// A second one with the same keys and configuration, at another address. It is not started.
    pub fn replica(&self) -> Self {
        let replica = Self::new(self.role, self.dir.with_added_extension(secret()), self.is_tls, None);
        for file in fs::read_dir(&self.dir).unwrap().map(Result::unwrap) {
            if !file.file_name().to_string_lossy().contains(".db") {
                fs::copy(file.path(), replica.dir.join(file.file_name())).unwrap();
            }
        }
        replica.set("listen", format_args!("'{}'", replica.address)).set("admin", format_args!("'{}'", replica.admin));
        replica
    }

    /// Its public URL.
    pub fn url(&self) -> String {
        if !self.address.ip().is_loopback() {
            return format!("https://{}", self.address.ip());
        }
        format!("{}://{}", if self.is_tls { "https" } else { "http" }, self.address)
    }

    /// The URL of a path on its admin port.
    pub fn admin_url(&self, path: &str) -> String {
        format!("http://{}{path}", self.admin)
    }

    /// Its configuration file.
    pub fn config_file(&self) -> PathBuf {
        self.dir.join(self.role).with_extension("toml")
    }

    /// Replaces the first setting of this name. `value` is TOML.
    pub fn set(&self, key: &str, value: impl std::fmt::Display) -> &Self {
        let text = fs::read_to_string(self.config_file()).unwrap();
        let line = text.lines().find(|line| line.starts_with(&format!("{key} = "))).unwrap();
        fs::write(self.config_file(), text.replacen(&format!("\n{line}\n"), &format!("\n{key} = {value}\n"), 1))
            .unwrap();
        self
    }

    /// One of its commands, not started yet.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary(&format!("snowclaw-{}", self.role)));
        command.env_clear().env("SNOWCLAW_PROVIDER_KEY", &self.provider_key).stdin(Stdio::null());
        command.arg("--dir").arg(&self.dir).args(arguments);
        command
    }

    /// Runs one of its commands to the end.
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Starts `serve`, and waits until it is healthy.
    pub fn start(&mut self) {
        let log = File::options().create(true).append(true).open(self.dir.with_added_extension("log")).unwrap();
        let mut daemon = Daemon::start(self.command(&["serve"]).stderr(log));
        let outcome = eventually(|| daemon.0.try_wait().unwrap().map(|_| false).or(self.is_healthy().then_some(true)));
        assert_eq!(outcome, Some(true), "the {} did not become healthy:\n{}", self.role, self.log());
        self.daemon = Some(daemon);
    }

    /// Its process.
    pub fn pid(&self) -> u32 {
        self.daemon.as_ref().unwrap().0.id()
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) {
        self.daemon.as_ref().unwrap().signal(signal);
    }

    /// Sends it a signal, and waits for its end.
    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        self.daemon.take().unwrap().end(signal)
    }

    /// Whether `/health` says so.
    pub fn is_healthy(&self) -> bool {
        client::http(None).get(self.admin_url("/health")).send().is_ok_and(|response| response.status() == 200)
    }

    /// One of its totals, such as `tokens_spent`.
    pub fn total(&self, name: &str) -> u64 {
        let metrics = client::http(None).get(self.admin_url("/metrics")).send().unwrap().text().unwrap();
        let prefix = format!("snowclaw_{}_{name}_total ", self.role);
        metrics.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
    }

    /// All that it has logged.
    pub fn log(&self) -> String {
        fs::read_to_string(self.dir.with_added_extension("log")).unwrap()
    }

    fn new(role: &'static str, dir: PathBuf, is_tls: bool, host: Option<Ipv4Addr>) -> Self {
        let [address, admin] =
            host.map_or_else(free_addresses, |host| [(host, 8443).into(), (Ipv4Addr::LOCALHOST, 9100).into()]);
        fs::create_dir(&dir).unwrap();
        Self { dir, address, provider_key: secret(), role, admin, is_tls, daemon: None }
    }

    /// Makes its certificate, and returns it.
    fn certify(&self) -> String {
        let made = rcgen::generate_simple_self_signed([self.address.ip().to_string()]).unwrap();
        fs::write(self.dir.join("privkey.pem"), made.signing_key.serialize_pem()).unwrap();
        fs::write(self.dir.join("fullchain.pem"), made.cert.pem()).unwrap();
        made.cert.pem()
    }

    fn init(&self, arguments: &[&str], trust: Option<&Path>) {
        let mut command =
            self.command(&["init", "--listen", &self.address.to_string(), "--admin", &self.admin.to_string()]);
        if let Some(trust) = trust {
            command.args(["--certificate", "fullchain.pem", "--private-key", "privkey.pem", "--trust"]).arg(trust);
        }
        Run::from(command.args(arguments).current_dir(&self.dir).output().unwrap()).with_status(0);
    }
}

/// Ports must be known before a service starts. A loopback address of its own keeps other tests from taking them.
pub fn free_addresses() -> [SocketAddr; 2] {
    let host = Ipv4Addr::new(127, rand::random_range(1..255), rand::random(), rand::random_range(1..255));
    [(); 2].map(|()| TcpListener::bind((host, 0)).unwrap()).map(|socket| socket.local_addr().unwrap())
}
