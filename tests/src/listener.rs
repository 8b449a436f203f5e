//! The smallest HTTP server that will do for a mock: a thread for each connection, and a record of every request.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

/// One request.
#[derive(Clone, Debug)]
pub struct Received {
    /// Who connected.
    pub peer: SocketAddr,
    /// The path.
    pub path: String,
    /// The fields, by their names in lower case.
    pub fields: BTreeMap<String, String>,
    /// The body.
    pub body: Vec<u8>,
    /// The body as JSON, or null.
    pub json: Value,
}

/// It stops listening on drop.
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    /// Writes the response. An error closes the connection.
    answer: Box<Answer>,
    received: Mutex<Vec<Received>>,
    is_stopped: AtomicBool,
}

type Answer = dyn Fn(&Received, &TcpStream) -> io::Result<()> + Send + Sync;

impl Listener {
    pub(crate) fn start(host: IpAddr, answer: Box<Answer>) -> Self {
        let socket = TcpListener::bind((host, 0)).unwrap();
        let shared = Arc::new(Shared { answer, received: Mutex::default(), is_stopped: AtomicBool::new(false) });
        let listener = Self { address: socket.local_addr().unwrap(), shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| !shared.is_stopped.load(Ordering::SeqCst)) {
                let shared = Arc::clone(&shared);
                thread::spawn(move || shared.converse(&stream));
            }
        });
        listener
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.shared.received.lock().unwrap().clone()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn converse(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            let request = read_request(&mut reader, stream.peer_addr()?)?;
            self.received.lock().unwrap().push(request.clone());
            (self.answer)(&request, stream)?;
        }
    }
}

/// Writes a whole response.
pub(crate) fn respond(mut stream: &TcpStream, status: u16, fields: &[(&str, &str)], body: &[u8]) -> io::Result<()> {
    let fields: String = fields.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("HTTP/1.1 {status} -\r\n{fields}content-length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), body].concat())
}

pub(crate) fn read_request(reader: &mut impl BufRead, peer: SocketAddr) -> io::Result<Received> {
    let mut lines = reader.lines();
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
    let path = first.split(' ').nth(1).unwrap_or_default().to_owned();
    let field = |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
    let fields: BTreeMap<_, _> = lines.map_while(|line| field(line.ok()?)).collect();
    let length = fields.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body)?;
    Ok(Received { peer, path, fields, json: serde_json::from_slice(&body).unwrap_or_default(), body })
}
