//! SnowClaw's privacy claims, and the test and control for each.
