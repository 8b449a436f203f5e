//! The stated limits on size, time, connections and rate, and a stop that lets answers finish.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use rustix::process::Signal;
use snowclaw_courier::Ending;
use snowclaw_tests::{Network, Plan, Provider, Script, Service, eventually, http};
use snowclaw_wire::envelope::MAX_SEALED;

use super::rig::{Courier, network};

/// A network of which only the relay runs, with these settings.
fn relay_alone(settings: &[(&str, u32)]) -> Network {
    let mut network = Network::init(&Provider::saying(""), &Plan::default());
    settings.iter().for_each(|(key, value)| _ = network.relay.set(key, value));
    network.relay.start();
    network
}

fn send(service: &Service, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(service.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    drop(stream.write_all(request.as_bytes()));
    stream
}

/// The status of the response, or nothing where the connection is closed without one.
fn status(mut stream: &TcpStream) -> Option<u16> {
    let mut line = [0; 12];
    match stream.read_exact(&mut line) {
        Ok(()) => Some(str::from_utf8(&line[9..]).unwrap().parse().unwrap()),
        Err(error) => {
            assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock, "it neither answered nor closed");
            None
        }
    }
}

fn post(length: usize) -> String {
    format!("POST / HTTP/1.1\r\nhost: a\r\ncontent-type: message/ohttp-req\r\ncontent-length: {length}\r\n\r\n")
}

const GET: &str = "GET /nothing HTTP/1.1\r\nhost: a\r\n\r\n";

#[test]
fn a_request_that_is_too_large_or_no_ohttp_is_refused() {
    let network = relay_alone(&[]);
    let relay = &network.relay;
    let chunked = format!("POST / HTTP/1.1\r\nhost: a\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n", MAX_SEALED + 1);
    let cases = [
        // The first is refused on its word, with none of its body sent.
        (post(MAX_SEALED + 1), Some(413)),
        (post(0), Some(400)),
        (post(1).replace("message/ohttp-req", "text/plain") + "a", Some(415)),
        ("GET / HTTP/1.1\r\nhost: a\r\n\r\n".to_owned(), Some(405)),
        ("\u{16}\u{3}\u{1} not HTTP\r\n\r\n".to_owned(), Some(400)),
        (post(1) + "a", Some(502)),
    ];
    let streams = cases.each_ref().map(|(request, _)| send(relay, request));
    assert_eq!(streams.each_ref().map(status), cases.map(|(_, status)| status));
    assert_eq!(status(&send(relay, &(chunked + &"x".repeat(MAX_SEALED + 1)))), Some(413));
}

#[test]
fn a_request_that_stops_half_way_is_given_up_on() {
    let network = relay_alone(&[("request_s", 1)]);
    let streams = [post(100) + "a part", "POST / HT".to_owned()].map(|request| send(&network.relay, &request));
    assert_eq!(streams.each_ref().map(status), [Some(408), None]);
}

#[test]
fn while_unfinished_uploads_fill_their_memory_only_large_requests_are_refused() {
    let network = relay_alone(&[("uploads_mib", 1), ("request_s", 600)]);
    // There is no gateway, so a request that is taken gets 502.
    let upload = |size| status(&send(&network.relay, &(post(size) + &"x".repeat(size))));
    let unfinished = eventually(|| {
        let unfinished = send(&network.relay, &(post(MAX_SEALED) + &"x".repeat(MAX_SEALED - 1)));
        (0..10).any(|_| upload(200_000) == Some(503)).then_some(unfinished)
    });
    assert!(unfinished.is_some());
    assert_eq!(upload(20_000), Some(502));
    drop(unfinished);
    eventually(|| (upload(200_000) == Some(502)).then_some(())).unwrap();
}

#[test]
fn an_address_past_its_rate_is_told_how_long_to_wait() {
    let network = relay_alone(&[("burst", 2), ("requests_per_minute", 1)]);
    let responses = [(); 3].map(|()| http(None).get(network.relay.url() + "/nothing").send().unwrap());
    assert_eq!(responses.each_ref().map(|response| response.status().as_u16()), [404, 404, 429]);
    assert!(responses[2].headers().contains_key("retry-after"));
    assert_eq!(network.relay.total("refused_over_a_limit"), 1);
}

#[test]
fn a_connection_past_the_limit_is_closed_at_once_and_room_is_made_when_another_ends() {
    let network = relay_alone(&[("connections", 2)]);
    let open = [(); 2].map(|()| send(&network.relay, GET));
    assert_eq!(open.each_ref().map(status), [Some(404); 2]);
    assert_eq!(status(&send(&network.relay, GET)), None);
    assert!(network.relay.is_healthy());
    drop(open);
    assert_eq!(eventually(|| status(&send(&network.relay, GET))), Some(404));
}

#[test]
fn a_stopping_service_takes_nothing_new_and_lets_an_open_answer_finish() {
    let (provider, mut network) = network();
    let courier = Courier::of(&network);
    provider.will(Script::StallsAfter("Half".into()));
    let asked = courier.ask_watching("a", &|_| {
        for service in [&network.relay, &network.gateway] {
            service.signal(Signal::TERM);
            eventually(|| (!service.is_healthy() && TcpStream::connect(service.address).is_err()).then_some(()))
                .unwrap();
        }
        provider.release();
    });
    assert_eq!(asked.outcome.unwrap().ending, Ending::Complete);
    for service in [&mut network.relay, &mut network.gateway, &mut network.issuer] {
        assert!(service.end(Signal::TERM).success(), "{}", service.log());
    }
}

#[test]
fn an_answer_that_outlasts_the_limit_is_ended_and_shown_as_failed() {
    let provider = Provider::answering(|_| Script::StallsAfter("Half".into()));
    let network = Network::init(&provider, &Plan::default());
    network.gateway.set("exchange_s", 2);
    let network = network.serve();
    let asked = Courier::of(&network).ask("a");
    assert!(!asked.outcome.is_ok_and(|reply| reply.ending != Ending::Failed));
    eventually(|| (provider.abandoned() == provider.received().len()).then_some(())).unwrap();
}
