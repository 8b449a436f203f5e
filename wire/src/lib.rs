//! The formats that the courier, the gateway and the issuer share.
