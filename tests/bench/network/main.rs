//! The three services on loopback, each beside its peer. The load comes from the same machine.
#![allow(clippy::unwrap_used, reason = "a benchmark that cannot set itself up should stop")]

mod gateway;
mod issuer;
mod process;
mod relay;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

fn main() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    let parts: [(_, fn()); 5] = [
        ("relay", relay::beside_nginx),
        ("issuer", issuer::beside_openssl),
        ("gateway", gateway::requests_per_cpu_second),
        ("first-byte", gateway::time_to_first_byte),
        ("streams", gateway::open_streams),
    ];
    let only: Vec<String> = std::env::args().skip(1).collect();
    for (name, run) in parts {
        if only.is_empty() || only.iter().any(|wanted| wanted == name) {
            run();
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
