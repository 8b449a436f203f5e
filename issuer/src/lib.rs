//! A Privacy Pass issuer: it knows who paid, and not what for.
