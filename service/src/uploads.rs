//! Reading requests' bodies, within a limit on each and a limit on all together.

use bytes::Bytes;
use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::Semaphore;

/// A body of up to this size is never refused for want of room, so that filling the room shuts out few.
const SMALL: usize = 32 << 10;

/// The memory for bodies that are still arriving. Room is taken for what has come, not for what is announced.
pub(crate) struct Uploads(Semaphore);

impl Uploads {
    pub(crate) fn new(bytes: usize) -> Self {
        Self(Semaphore::new(bytes / SMALL))
    }

    /// Reads a body of at most `most` bytes, or gives the status to refuse it with.
    pub(crate) async fn read(&self, body: &mut Incoming, most: usize) -> Result<Bytes, StatusCode> {
        if body.size_hint().lower() > most as u64 {
            return Err(StatusCode::PAYLOAD_TOO_LARGE);
        }
        let (mut content, mut room) = (Vec::new(), Vec::new());
        while let Some(frame) = body.frame().await {
            let data = frame.map_err(|_| StatusCode::BAD_REQUEST)?.into_data().unwrap_or_default();
            let size = content.len() + data.len();
            if size > most {
                return Err(StatusCode::PAYLOAD_TOO_LARGE);
            }
            while size > SMALL * (1 + room.len()) {
                room.push(self.0.try_acquire().map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?);
            }
            content.extend_from_slice(&data);
        }
        Ok(content.into())
    }
}
