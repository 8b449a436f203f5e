//! What the three services share: the TLS listener, limits, shutdown and metrics.
