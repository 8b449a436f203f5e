//! The issuer, which also charges each batch durably, against OpenSSL's bare signing. Both use every core.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use snowclaw_tests::{Client, Network, Provider};
use snowclaw_wire::issuance::TokenRequest;

use crate::median;
use crate::process::output;

const ROUNDS: usize = 5;
const SECONDS: u64 = 2;
/// What the courier asks for.
const BATCH: usize = 32;

pub(crate) fn beside_openssl() {
    let (network, cores) = (Network::start(&Provider::saying("")), thread::available_parallelism().unwrap().get());
    let client = network.client();
    let rounds = [(); ROUNDS].map(|()| [issue(&client, 4 * cores), openssl(cores)]);
    let [ours, theirs] = [0, 1].map(|side| median(rounds.map(|round| round[side]).into()));
    println!("issuer, batches of {BATCH}: {ours:.0} signatures a second; openssl {theirs:.0}; {:.2}×", ours / theirs);
}

fn issue(client: &Client, callers: usize) -> f64 {
    // To the issuer a blinded message is any number below the modulus, so the load costs no arithmetic.
    let request = |_| {
        let mut blinded: [u8; 256] = rand::random();
        blinded[0] &= 0x7f;
        TokenRequest { short_key_id: client.token_key().short_id(), blinded }
    };
    let start = Instant::now();
    let call = || {
        let mut signed = 0;
        while start.elapsed() < Duration::from_secs(SECONDS) {
            let response = client.issue(&TokenRequest::encode_batch((0..BATCH).map(request)));
            assert_eq!(response.status(), 200);
            response.bytes().unwrap();
            signed += BATCH;
        }
        signed
    };
    let signed: usize = thread::scope(|scope| {
        let callers: Vec<_> = (0..callers).map(|_| scope.spawn(call)).collect();
        callers.into_iter().map(|caller| caller.join().unwrap()).sum()
    });
    signed as f64 / start.elapsed().as_secs_f64()
}

fn openssl(cores: usize) -> f64 {
    let arguments = format!("speed -mr -seconds {SECONDS} -multi {cores} rsa2048");
    let report = output(Command::new("/usr/bin/openssl").args(arguments.split(' ')));
    // The last such line is the sum: +F2:index:bits:signatures:verifications.
    report.rsplit_once("+F2:").unwrap().1.split(':').nth(2).unwrap().parse().unwrap()
}
