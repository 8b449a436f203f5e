//! The relay and nginx take turns as the proxy before one server, under `h2load`.

use std::fs;
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use snowclaw_tests::{Daemon, Network, Plan, Provider, eventually, free_addresses};

use crate::median;
use crate::process::{number_after, output};

const ROUNDS: usize = 5;
const SIZE: usize = 4096;

pub(crate) fn beside_nginx() {
    let (folder, [server, proxy]) = (tempfile::tempdir().unwrap(), free_addresses());
    let body = folder.path().join("body");
    fs::write(&body, [7; SIZE]).unwrap();
    let reply = "x".repeat(SIZE / 2);
    let replying = format!(
        "server {{ listen {server}; default_type message/ohttp-res; set $half {reply}; return 200 $half$half; }}"
    );
    let passing = format!(
        "upstream gateway {{ server {server}; keepalive 64; keepalive_requests 1000000; }}
         server {{ listen {proxy};
                   location / {{ proxy_pass http://gateway; proxy_http_version 1.1; proxy_set_header Connection ''; }} }}"
    );
    let servers = [nginx(folder.path(), server, "1", &replying), nginx(folder.path(), proxy, "auto", &passing)];

    let mut network = Network::init(&Provider::saying(""), &Plan::default());
    network.relay.set("gateway", format_args!("'http://{server}'")).set("requests_per_minute", 60_000_000);
    network.relay.start();
    let rounds = [(); ROUNDS].map(|()| [network.relay.address, proxy].map(|address| rate(address, &body)));
    let [ours, theirs] = [0, 1].map(|side| median(rounds.map(|round| round[side]).into()));
    println!("relay, 4 KB each way: {ours:.0} requests a second; nginx {theirs:.0}; {:.2}×", ours / theirs);
    // Its workers would outlive a kill.
    for server in servers {
        server.end(Signal::TERM);
    }
}

fn nginx(folder: &Path, address: SocketAddr, workers: &str, servers: &str) -> Daemon {
    let folder = folder.join(address.port().to_string());
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path temp;"));
    let config = format!(
        "daemon off; pid pid; worker_processes {workers}; events {{ worker_connections 1024; }}
         http {{ access_log off; keepalive_requests 1000000; {} {servers} }}",
        temporary.concat()
    );
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("nginx.conf"), config).unwrap();
    let daemon =
        Daemon::start(Command::new("/usr/sbin/nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder));
    eventually(|| TcpStream::connect(address).ok()).unwrap();
    daemon
}

fn rate(address: SocketAddr, body: &Path) -> f64 {
    let mut load = Command::new("h2load");
    load.args(["--h1", "--clients=32", "--duration=3", "--header=content-type: message/ohttp-req", "--data"]).arg(body);
    let report = output(load.arg(format!("http://{address}/")));
    assert!(report.contains(" 0 failed, 0 errored") && report.contains(" 0 4xx, 0 5xx"), "{report}");
    number_after(report.split_once("finished in").unwrap().1, ", ")
}
