//! Limits by address. This table, in memory, is the only place where a service keeps one.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use crate::PerAddress;

pub(crate) struct Throttle {
    limits: PerAddress,
    addresses: Mutex<HashMap<IpAddr, Use>>,
}

struct Use {
    connections: u32,
    /// When the requests made so far will have been paid off at the steady rate.
    settled: Instant,
}

/// One admitted connection.
pub(crate) struct Admitted {
    throttle: Arc<Throttle>,
    address: IpAddr,
}

impl Throttle {
    pub(crate) fn new(limits: PerAddress) -> Arc<Self> {
        Arc::new(Self { limits, addresses: Mutex::default() })
    }

    pub(crate) fn admit(self: &Arc<Self>, peer: IpAddr, now: Instant) -> Option<Admitted> {
        // One IPv6 subscriber holds a whole /64.
        let address = match peer.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let mut addresses = self.lock();
        let used = addresses.entry(address).or_insert(Use { connections: 0, settled: now });
        (used.connections < self.limits.connections.get()).then(|| {
            used.connections += 1;
            Admitted { throttle: Arc::clone(self), address }
        })
    }

    /// Forgets every address that has no connection and owes nothing.
    pub(crate) fn sweep(&self, now: Instant) {
        self.lock().retain(|_, used| used.connections > 0 || used.settled > now);
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<IpAddr, Use>> {
        self.addresses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Admitted {
    /// Counts a request, or says how long to wait.
    pub(crate) fn request(&self, now: Instant) -> Result<(), Duration> {
        let limits = self.throttle.limits;
        let cost = Duration::from_secs(60) / limits.requests_per_minute.get();
        let mut addresses = self.throttle.lock();
        let used = addresses.get_mut(&self.address).ok_or(cost)?;
        let settled = used.settled.max(now) + cost;
        match (settled - now).saturating_sub(cost * limits.burst.get()) {
            Duration::ZERO => used.settled = settled,
            wait => return Err(wait),
        }
        Ok(())
    }
}

impl Drop for Admitted {
    fn drop(&mut self) {
        if let Some(used) = self.throttle.lock().get_mut(&self.address) {
            used.connections -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn throttle() -> Arc<Throttle> {
        let limits = "connections = 2\nrequests_per_minute = 60\nburst = 3";
        Throttle::new(snowclaw_envelope::settings::parse("test".as_ref(), limits).unwrap())
    }

    #[test]
    fn a_burst_is_followed_by_the_steady_rate_and_reconnecting_does_not_reset_it() {
        let (throttle, start, peer) = (throttle(), Instant::now(), "192.0.2.1".parse().unwrap());
        let first = throttle.admit(peer, start).unwrap();
        assert_eq!([(); 4].map(|()| first.request(start)), [Ok(()), Ok(()), Ok(()), Err(Duration::from_secs(1))]);
        drop(first);
        throttle.sweep(start);
        let second = throttle.admit(peer, start).unwrap();
        let later = start + Duration::from_secs(1);
        assert_eq!([start, later, later].map(|now| second.request(now).is_ok()), [false, true, false]);
    }

    #[test]
    fn an_ipv6_prefix_counts_as_one_address_and_a_mapped_address_as_its_ipv4() {
        let (throttle, now) = (throttle(), Instant::now());
        let peers = ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:0:1::1"].into_iter().chain([
            "192.0.2.1",
            "::ffff:192.0.2.1",
            "192.0.2.1",
            "::ffff:192.0.2.2",
        ]);
        let admitted: Vec<_> = peers.map(|peer| throttle.admit(peer.parse().unwrap(), now)).collect();
        let admitted: Vec<_> = admitted.iter().map(Option::is_some).collect();
        assert_eq!(admitted, [true, true, false, true, true, true, false, true]);
    }

    #[test]
    fn an_address_is_forgotten_once_it_is_idle() {
        let (throttle, start) = (throttle(), Instant::now());
        throttle.admit("192.0.2.1".parse().unwrap(), start).unwrap().request(start).unwrap();
        throttle.sweep(start);
        assert_eq!(throttle.lock().len(), 1);
        throttle.sweep(start + Duration::from_secs(2));
        assert!(throttle.lock().is_empty());
    }
}
