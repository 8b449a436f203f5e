//! Tokens a second: reading and writing against `llama-bench`, and writing under the grammar against writing freely.
//!
//! Our side is timed from outside, with its template, tokenizer and sampler. `llama-bench` has none of the three.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use snowclaw_engine::{EngineError, LocalAnalyst, Model, ModelAnalyst, ModelOperator, Operator, Question, Tool};

use crate::{Bench, ROUNDS, large_workspace, offer, opening};

const REQUESTS: [&str; 5] = [
    "Show me src/part17/file204.rs",
    "What is in src?",
    "Find every TODO",
    "Why does app.log end badly?",
    "notes.txtを開いて",
];

/// Some tokens, and how long they took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) tokens: usize,
    pub(crate) seconds: f64,
}

impl Work {
    fn rate(self) -> f64 {
        self.tokens as f64 / self.seconds
    }
}

pub(crate) fn run(bench: &Bench) {
    let paths = large_workspace();
    for (name, path) in [("starter", bench.starter()), ("Gemma 3 270M", bench.gemma())] {
        let model = Model::new(&path, &bench.settings());
        let (mut analyst, mut operator) = (model.analyst(), (path == bench.gemma()).then(|| model.operator()));
        answer(&mut analyst, "Hello", 1);
        let mut best = [0.0; 5];
        for round in 0..ROUNDS {
            let text =
                format!("{round}. {}Go on with this story for many pages.", "The snow fell all night. ".repeat(80));
            let read = answer(&mut analyst, &text, 1);
            let peer_read = peer(bench, &path, &format!("-p {} -n 0", read.tokens));
            let written = answer(&mut analyst, &text, 64);
            let constrained = operator.as_mut().map_or(0.0, |operator| calls(operator, &paths).rate());
            let peer_written = peer(bench, &path, &format!("-p 0 -n {} -d {}", written.tokens, read.tokens));
            let rates = [read.rate(), peer_read, written.rate(), peer_written, constrained];
            best.iter_mut().zip(rates).for_each(|(best, rate)| *best = rate.max(*best));
        }
        let [read, peer_read, written, peer_written, constrained] = best;
        row(&format!("Reading, {name}"), read, peer_read, 0.95);
        row(&format!("Writing, {name}"), written, peer_written, 0.95);
        if operator.is_some() {
            row(&format!("Writing under the grammar, {name}, 100,000 files"), constrained, written, 0.9);
        }
    }
}

/// Has `analyst` read `text`, unless it just has, and write at most so many `pieces`.
pub(crate) fn answer(analyst: &mut ModelAnalyst, text: &str, mut pieces: usize) -> Work {
    let (before, start, stop) = (analyst.usage().evaluated, Instant::now(), AtomicBool::new(false));
    let mut count = |_: &str| {
        pieces -= 1;
        stop.store(pieces == 0, Ordering::Relaxed);
    };
    let result = analyst.answer(&Question { system: "", history: &[], text, attachments: &[] }, &mut count, &stop);
    assert!(matches!(result, Ok(_) | Err(EngineError::Cancelled)), "{result:?}");
    Work { tokens: analyst.usage().evaluated - before, seconds: start.elapsed().as_secs_f64() }
}

/// Each call is made twice and timed the second time, when its prompt is in the cache.
fn calls(operator: &mut ModelOperator, paths: &[String]) -> Work {
    let mut total = Work::default();
    for request in REQUESTS {
        call(operator, request, paths);
        let Work { tokens, seconds } = call(operator, request, paths);
        total = Work { tokens: total.tokens + tokens, seconds: total.seconds + seconds };
    }
    total
}

/// A base model may never end a free argument, so it is stopped after a few seconds.
fn call(operator: &mut ModelOperator, request: &str, paths: &[String]) -> Work {
    let (before, start, stop) = (operator.usage().evaluated, Instant::now(), &AtomicBool::new(false));
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || stop.store(ended.recv_timeout(Duration::from_secs(5)).is_err(), Ordering::Relaxed));
        let result = operator.next_call(&opening(request), &offer(&Tool::ALL, paths), stop);
        assert!(matches!(result, Ok(_) | Err(EngineError::Cancelled)), "{result:?}");
        let seconds = start.elapsed().as_secs_f64();
        drop(running);
        Work { tokens: operator.usage().evaluated - before, seconds }
    })
}

fn peer(bench: &Bench, model: &Path, test: &str) -> f64 {
    let mut command = Command::new(bench.fetched.join("peer"));
    command.arg("-m").arg(model).args(format!("{test} -t {} -r 1 -o json", bench.threads).split(' '));
    let output = command.output().unwrap();
    assert!(output.status.success(), "llama-bench failed: {output:?}");
    serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()[0]["avg_ts"].as_f64().unwrap()
}

fn row(what: &str, ours: f64, theirs: f64, target: f64) {
    println!("| {what} | {ours:.1} tokens/s | {theirs:.1} tokens/s | {:.2}× | ≥ {target}× |", ours / theirs);
}
