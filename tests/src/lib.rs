//! End-to-end tests of the real binaries, and benchmarks.
