//! All that a service says about its work: totals, and changes of state. Nothing is recorded for one request.

use std::{
    fmt::{Display, Write as _},
    io::Write as _,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

/// A total since the process started.
#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    /// Adds to it.
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Ordering::Relaxed);
    }
}

/// The totals in Prometheus's text format. There are no labels, so nothing of a request can end up in one.
pub(crate) fn render(service: &str, totals: &[(&str, &Counter)], open_connections: usize) -> String {
    let mut text = String::new();
    let mut metric = |name: &str, kind: &str, value: u64| {
        let _ = writeln!(text, "# TYPE snowclaw_{service}_{name} {kind}\nsnowclaw_{service}_{name} {value}");
    };
    metric("open_connections", "gauge", open_connections as u64);
    for (name, counter) in totals {
        metric(&format!("{name}_total"), "counter", counter.0.load(Ordering::Relaxed));
    }
    text
}

/// Logs a dependency's fault when it starts, changes and ends, and not once for each request that meets it.
pub struct Fault {
    subject: &'static str,
    last: Mutex<Option<String>>,
}

impl Fault {
    /// `subject` starts each line.
    pub fn new(subject: &'static str) -> Self {
        Self { subject, last: Mutex::new(None) }
    }

    /// Notes how the latest attempt went.
    pub fn observe<T, E: Display>(&self, outcome: &Result<T, E>) {
        let now = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if *last != now {
            log(format_args!("{}: {}", self.subject, now.as_deref().unwrap_or("working again")));
            *last = now;
        }
    }
}

/// Writes a line to standard error. A closed log does not stop the service.
pub(crate) fn log(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
