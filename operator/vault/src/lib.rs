//! The owner's records, and the staged changes that agents propose to them.
