//! A stand-in for a service: it passes requests to the real one, records both ways, and may answer otherwise.

use std::io;
use std::sync::{Arc, Mutex};

use snowclaw_wire::envelope::Endpoint;

use crate::listener::{self, Listener};
use crate::{Received, Service, http};

/// A response on its way back.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Passed {
    pub status: u16,
    pub fields: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// The stand-in. It has its service's host, since tokens are bound to that.
pub struct Tap {
    listener: Listener,
    passed: Arc<Mutex<Vec<Passed>>>,
}

impl Tap {
    /// Changes nothing.
    pub fn watching(service: &Service) -> Self {
        Self::changing(service, |_, response| Some(response))
    }

    /// Returns what `change` makes of each real response. For `None` it drops the connection.
    pub fn changing(
        service: &Service,
        change: impl Fn(&Received, Passed) -> Option<Passed> + Send + Sync + 'static,
    ) -> Self {
        let (client, url, passed) = (http(None), service.url(), Arc::new(Mutex::new(Vec::new())));
        let record = Arc::clone(&passed);
        let listener = Listener::start(
            service.address.ip(),
            Box::new(move |request, stream| {
                let url = format!("{url}{}", request.path);
                let mut onward = if request.body.is_empty() { client.get(url) } else { client.post(url) };
                for (name, value) in &request.fields {
                    onward = onward.header(name, value);
                }
                let response = onward.body(request.body.clone()).send().map_err(io::Error::other)?;
                let status = response.status().as_u16();
                let fields =
                    response.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap().into()));
                let fields =
                    fields.filter(|(name, _)| name != "content-length" && name != "transfer-encoding").collect();
                let real = Passed { status, fields, body: response.bytes().map_err(io::Error::other)?.into() };
                record.lock().unwrap().push(real.clone());
                let Passed { status, fields, body } = change(request, real).ok_or(io::ErrorKind::ConnectionAborted)?;
                let fields: Vec<_> = fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
                listener::respond(stream, status, &fields, &body)
            }),
        );
        Self { listener, passed }
    }

    /// Where it listens.
    pub fn endpoint(&self) -> Endpoint {
        format!("http://{}", self.listener.address).parse().unwrap()
    }

    /// The requests to `path` so far.
    pub fn received(&self, path: &str) -> Vec<Received> {
        self.listener.received().into_iter().filter(|request| request.path == path).collect()
    }

    /// The real service's responses so far.
    pub fn passed(&self) -> Vec<Passed> {
        self.passed.lock().unwrap().clone()
    }
}
