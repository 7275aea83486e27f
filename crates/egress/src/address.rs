//! What kind of place an IP address is, however it is written.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

const fn v4(a: u8, b: u8, c: u8, prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), prefix)
}

const fn v6(a: u16, b: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), prefix)
}

/// The ranges that are not routed on the internet.
const RESERVED_V4: [Ipv4Net; 14] = [
    v4(0, 0, 0, 8),
    v4(10, 0, 0, 8),
    v4(100, 64, 0, 10),
    v4(127, 0, 0, 8),
    v4(169, 254, 0, 16),
    v4(172, 16, 0, 12),
    v4(192, 0, 0, 24),
    v4(192, 0, 2, 24),
    v4(192, 88, 99, 24),
    v4(192, 168, 0, 16),
    v4(198, 18, 0, 15),
    v4(198, 51, 100, 24),
    v4(203, 0, 113, 24),
    v4(224, 0, 0, 3),
];
const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
const RESERVED_V6: [Ipv6Net; 3] = [v6(0x2001, 0, 23), v6(0x2001, 0xdb8, 32), v6(0x3fff, 0, 20)];
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

/// The IPv4 address to which the kernel or a gateway may deliver a packet for `ip`.
fn embedded(ip: Ipv6Addr) -> Option<Ipv4Addr> {
    let join = |high: u16, low: u16| Some(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match ip.segments() {
        [0, 0, 0, 0, 0, 0, 0, 0 | 1] => None,
        // Mapped, compatible and translated.
        [0, 0, 0, 0, 0, 0xffff | 0, high, low] | [0, 0, 0, 0, 0xffff, 0, high, low] => join(high, low),
        // NAT64, 6to4, Teredo and ISATAP.
        [0x64, 0xff9b, .., high, low] => join(high, low),
        [0x2002, high, low, ..] => join(high, low),
        [0x2001, 0, .., high, low] => join(!high, !low),
        [.., 0 | 0x200, 0x5efe, high, low] => join(high, low),
        _ => None,
    }
}

/// The address itself, and the one that it embeds.
fn forms(ip: IpAddr) -> impl Iterator<Item = IpAddr> {
    let inner = match ip {
        IpAddr::V4(_) => None,
        IpAddr::V6(ip) => embedded(ip).map(IpAddr::V4),
    };
    [Some(ip), inner].into_iter().flatten()
}

pub(crate) fn is_link_local(ip: IpAddr) -> bool {
    forms(ip).any(|form| match form {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    })
}

pub(crate) fn is_public(ip: IpAddr) -> bool {
    forms(ip.to_canonical()).all(|form| match form {
        IpAddr::V4(ip) => !RESERVED_V4.iter().any(|range| range.contains(&ip)),
        IpAddr::V6(ip) => {
            NAT64.contains(&ip) || GLOBAL_V6.contains(&ip) && !RESERVED_V6.iter().any(|range| range.contains(&ip))
        }
    })
}

/// Every loopback address, and the unspecified ones, lead to this machine.
pub(crate) fn is_same_machine(a: IpAddr, b: IpAddr) -> bool {
    let is_local = |ip: IpAddr| ip.is_loopback() || ip.is_unspecified();
    forms(a).any(|a| forms(b).any(|b| a == b || is_local(a) && is_local(b)))
}
