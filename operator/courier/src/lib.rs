//! All network code on the device: the wallet, the OHTTP client and downloads.

mod download;

pub use download::{DownloadError, Hub, HubFile};
