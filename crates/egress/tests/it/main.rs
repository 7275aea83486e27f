//! The guard as a pure function: no test here opens a connection.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use loadline_egress::RefusalReason::{self, LinkLocal, NotListed, NotPublic, Service};
use loadline_egress::{Allowed, Error, Guard, Policy, TargetPolicy, addresses_of};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn guard(policy: Policy, allow: &[&str]) -> Guard {
    let allow = allow.iter().map(|entry| entry.parse().unwrap()).collect();
    let own = vec!["127.0.0.1:5432".parse().unwrap(), "10.0.0.9:6379".parse().unwrap()];
    Guard::new(&TargetPolicy { policy, allow }, own)
}

fn refusal(guard: &Guard, host: &str, address: &str) -> Option<RefusalReason> {
    guard.permits(host, address.parse().unwrap()).err().map(|refusal| refusal.reason)
}

fn ipv6_spellings(ip: Ipv4Addr) -> [Ipv6Addr; 7] {
    let [high, low] = [(ip.to_bits() >> 16) as u16, ip.to_bits() as u16];
    [
        [0, 0, 0, 0, 0, 0xffff, high, low],
        [0, 0, 0, 0, 0, 0, high, low],
        [0, 0, 0, 0, 0xffff, 0, high, low],
        [0x64, 0xff9b, 0, 0, 0, 0, high, low],
        [0x2002, high, low, 0, 0, 0, 0, 1],
        [0x2001, 0, 1, 2, 3, 4, !high, !low],
        [0x2600, 1, 0, 0, 0, 0x5efe, high, low],
    ]
    .map(Ipv6Addr::from)
}

#[test]
fn a_trusted_organisation_reaches_all_but_link_local_addresses_and_the_service() {
    let trusted = guard(Policy::Trusted, &[]);
    for address in ["127.0.0.1:8080", "10.0.0.9:80", "10.0.0.8:6379", "[::1]:80", "[fd00::1]:5432", "11.0.0.1:443"] {
        assert_eq!(refusal(&trusted, "host", address), None, "{address}");
    }
    for address in ["169.254.1.1:80", "[fe80::1]:80", "[febf::1]:80"] {
        assert_eq!(refusal(&trusted, "host", address), Some(LinkLocal), "{address}");
    }
    for address in [
        "127.0.0.1:5432",
        "127.9.9.9:5432",
        "0.0.0.0:5432",
        "[::]:5432",
        "[::1]:5432",
        "[::ffff:127.0.0.1]:5432",
        "10.0.0.9:6379",
        "[64:ff9b::10.0.0.9]:6379",
    ] {
        assert_eq!(refusal(&trusted, "host", address), Some(Service), "{address}");
    }
}

#[test]
fn a_verified_organisation_reaches_only_what_is_listed() {
    let verified = guard(Policy::Verified, &["Shop.Example", "*.test.example", "10.1.0.0/16", "127.0.0.1:8081"]);
    for (host, address, expected) in [
        ("shop.example", "192.168.0.1:80", None),
        ("SHOP.example.", "11.0.0.1:80", None),
        ("www.shop.example", "11.0.0.1:80", Some(NotListed)),
        ("a.b.test.example", "11.0.0.1:80", None),
        ("test.example", "11.0.0.1:80", Some(NotListed)),
        ("latest.example", "11.0.0.1:80", Some(NotListed)),
        ("any", "10.1.200.3:80", None),
        ("any", "[::ffff:10.1.200.3]:80", None),
        ("any", "[2600:1::5efe:10.1.200.3]:80", Some(NotListed)),
        ("any", "10.2.0.1:80", Some(NotListed)),
        ("localhost", "127.0.0.1:8081", None),
        ("localhost", "127.0.0.1:8082", Some(NotListed)),
    ] {
        assert_eq!(refusal(&verified, host, address), expected, "{host} at {address}");
    }
}

#[test]
fn no_list_opens_link_local_addresses_or_the_service() {
    let wide = guard(Policy::Verified, &["0.0.0.0/0", "::/0", "shop.example"]);
    assert_eq!(refusal(&wide, "shop.example", "169.254.1.1:80"), Some(LinkLocal));
    assert_eq!(refusal(&wide, "shop.example", "127.0.0.1:5432"), Some(Service));
}

#[test]
fn webhooks_also_reach_public_hosts() {
    let hooks = guard(Policy::Verified, &["10.1.0.0/16"]).for_webhooks();
    for address in ["11.0.0.1:443", "[2600::1]:443", "[::ffff:11.0.0.1]:443", "[64:ff9b::11.0.0.1]:443", "10.1.0.1:80"]
    {
        assert_eq!(refusal(&hooks, "host", address), None, "{address}");
    }
    for ip in [
        "0.0.0.0",
        "10.2.0.1",
        "100.64.0.1",
        "127.0.0.1",
        "172.31.255.255",
        "192.168.1.1",
        "198.19.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "[::]",
        "[::1]",
        "[fc00::1]",
        "[fec0::1]",
        "[ff02::1]",
        "[2001:db8::1]",
        "[64:ff9b:1::11.0.0.1]",
    ] {
        assert_eq!(refusal(&hooks, "host", &format!("{ip}:80")), Some(NotPublic), "{ip}");
    }
}

#[test]
fn the_command_line_is_not_restricted() {
    assert_eq!(refusal(&Guard::unrestricted(), "host", "169.254.1.1:80"), None);
}

#[test]
fn entries_are_normalised_or_refused() {
    for (written, stored) in [
        (" Shop.Example. ", "shop.example"),
        ("bücher.example:8443", "xn--bcher-kva.example:8443"),
        ("10.1.2.3/8", "10.0.0.0/8"),
        ("[::1]", "::1"),
        ("[::1]:80", "[::1]:80"),
        ("::ffff:10.0.0.1", "10.0.0.1"),
    ] {
        assert_eq!(written.parse::<Allowed>().unwrap().to_string(), stored);
    }
    for bad in ["", "*", "*.", "a b", "http://shop.example", "shop.example/path", "10.0.0.0/33", "10.1", "a:99999"] {
        assert!(bad.parse::<Allowed>().unwrap_err().to_string().contains("is not a host"), "{bad}");
    }
}

#[tokio::test]
async fn resolving_yields_only_permitted_addresses() {
    let listed = guard(Policy::Verified, &["127.0.0.1"]);
    assert_eq!(listed.resolve("localhost", 80).await.unwrap(), ["127.0.0.1:80".parse().unwrap()]);
    for (host, port) in [("[::1]", 80), ("127.0.0.2", 80), ("localhost", 5432), ("no\0name", 80)] {
        assert!(matches!(listed.resolve(host, port).await, Err(Error::Refused(_))), "{host}:{port}");
    }
}

#[tokio::test]
async fn the_addresses_of_the_service_come_from_its_urls() {
    for (url, expected) in [
        ("postgres://user:secret@127.0.0.2/db", "127.0.0.2:5432"),
        ("postgresql:///db?host=/run/postgresql&port=5433", "127.0.0.1:5433"),
        ("redis://[::1]:7000/0", "[::1]:7000"),
    ] {
        assert_eq!(addresses_of(url).await.unwrap()[0], expected.parse().unwrap(), "{url}");
    }
    assert_eq!(addresses_of("sqlite://loadline.db").await.unwrap(), []);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_ipv6_spelling_reaches_a_refused_ipv4_address(
        network in prop::sample::select(vec![[169, 254], [10, 3], [127, 0], [192, 168], [100, 64]]),
        rest: [u8; 2],
    ) {
        let ip = Ipv4Addr::new(network[0], network[1], rest[0], rest[1]);
        for guard in [guard(Policy::Trusted, &[]), guard(Policy::Verified, &[]).for_webhooks()] {
            let reason = |ip: IpAddr| guard.permits("host", SocketAddr::new(ip, 80)).err().map(|refusal| refusal.reason);
            for spelling in ipv6_spellings(ip) {
                prop_assert_eq!(reason(spelling.into()), reason(ip.into()), "{}", spelling);
            }
        }
    }

    #[test]
    fn an_accepted_entry_survives_being_stored(text in r"[*a-f0-9.:/\[\]]{0,16}") {
        if let Ok(entry) = text.parse::<Allowed>() {
            prop_assert_eq!(entry.to_string().parse::<Allowed>().unwrap(), entry);
        }
    }
}
