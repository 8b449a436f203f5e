//! A private AI agent: a local model runs the tools, and the cloud only advises.

fn main() {}
