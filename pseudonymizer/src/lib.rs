//! Hides identifiers in English and Japanese text, and restores them in a streamed answer.
