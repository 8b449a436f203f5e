//! Addresses and host names that belong to nobody.

use std::collections::{BTreeMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use rand::{random, random_range};

use super::pick;
use crate::script::Case;

/// RFC 5737.
const DOCUMENTATION: [&str; 3] = ["192.0.2", "198.51.100", "203.0.113"];

/// Keeps the addresses of one IPv4 /24, private /16 or IPv6 /64 together. Prefixes are text, such as `10.4`.
pub(super) struct Subnets<'a> {
    map: &'a mut BTreeMap<String, String>,
    /// Real prefixes and those given out.
    taken: HashSet<String>,
}

impl<'a> Subnets<'a> {
    pub(super) fn new(map: &'a mut BTreeMap<String, String>) -> Self {
        let taken = map.iter().flat_map(|(real, fake)| [real.clone(), fake.clone()]).collect();
        Self { map, taken }
    }

    /// If the value is an address, no placeholder will be in its subnet.
    pub(super) fn avoid(&mut self, value: &str) {
        if let Some(IpAddr::V4(address)) = parse(value) {
            let [a, b, c, _] = address.octets();
            self.taken.extend([format!("{a}.{b}"), format!("{a}.{b}.{c}")]);
        }
    }

    pub(super) fn address(&mut self, value: &str, attempt: usize) -> Option<String> {
        Some(match parse(value)? {
            // The subnet is full, with one address in several spellings.
            IpAddr::V4(_) if attempt > 2000 => Ipv4Addr::from(random::<u32>() | 0xF000_0000).to_string(),
            IpAddr::V4(address) => {
                let host = match address.octets()[3] {
                    edge @ (0 | 255) if attempt == 0 => edge,
                    _ => random_range(1..255),
                };
                format!("{}.{host}", self.v4_prefix(address))
            }
            IpAddr::V6(address) => self.v6(address, attempt),
        })
    }

    fn v4_prefix(&mut self, address: Ipv4Addr) -> String {
        let [a, b, c, _] = address.octets();
        let block = address.is_private().then(|| {
            self.prefix(format!("{a}.{b}"), |attempt| match attempt {
                ..200 => format!("10.{}", random::<u8>()),
                _ => format!("{}.{}", random_range(240..255), random::<u8>()),
            })
        });
        self.prefix(format!("{a}.{b}.{c}"), |attempt| match (&block, attempt) {
            (Some(block), 0) if c == 0 => format!("{block}.0"),
            (Some(block), ..2000) => format!("{block}.{}", random::<u8>()),
            (None, ..12) => pick(&DOCUMENTATION).to_owned(),
            // RFC 2544, then RFC 1918, and last the block that RFC 1112 reserves.
            (None, ..18) => format!("198.{}.{}", random_range(18..20), random::<u8>()),
            (None, ..26) => format!("10.{}.{}", random::<u8>(), random::<u8>()),
            _ => format!(
                "{}.{}.{}",
                random_range(224 + 16 * u8::from(attempt < 200)..255),
                random::<u8>(),
                random::<u8>()
            ),
        })
    }

    fn v6(&mut self, address: Ipv6Addr, attempt: usize) -> String {
        let [a, b, c, d, ..] = address.segments();
        let group = || random_range(0x1000..=0xFFFF_u16);
        let prefix = if address.is_unicast_link_local() {
            "fe80".to_owned()
        } else {
            // RFC 3849.
            self.prefix(format!("{a:x}:{b:x}:{c:x}:{d:x}"), |_| format!("2001:db8:{:x}:{:x}", group(), group()))
        };
        if address.to_bits() as u64 == 0 && attempt == 0 {
            return format!("{prefix}::");
        }
        format!("{prefix}::{:x}:{:x}", group(), group())
    }

    fn prefix(&mut self, real: String, draw: impl Fn(usize) -> String) -> String {
        let taken = &mut self.taken;
        let fresh = || (0..).map(&draw).find(|fake| taken.insert(fake.clone())).unwrap_or_default();
        self.map.entry(real).or_insert_with(fresh).clone()
    }
}

/// Also reads `010.001.002.003`.
fn parse(value: &str) -> Option<IpAddr> {
    value.parse().ok().or_else(|| {
        let octets: Vec<u8> = value.split('.').map(|octet| octet.parse().ok()).collect::<Option<_>>()?;
        Some(IpAddr::from(<[u8; 4]>::try_from(octets).ok()?))
    })
}

/// A single label stays one. A domain goes under `.example` (RFC 2606), or `.internal` if it was not public.
pub(super) fn host(value: &str, word: String) -> String {
    let name = match value.contains('.') {
        true if crate::detect::url::has_public_suffix(value) => word + ".example",
        true => word + ".internal",
        false if value.contains(|c: char| c.is_ascii_digit()) => format!("{word}{}", random_range(1..100)),
        false => word,
    };
    if Case::of(value) == Case::Upper { name.to_uppercase() } else { name }
}
