//! An Oblivious HTTP relay: it knows the address, and not the text.
