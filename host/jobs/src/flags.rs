//! Reads the values of the flags that describe jobs and targets.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// One of some values, each with its name.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    named: [(T, &'static str); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(named.map(|(_, name)| name)).try_map(move |text| {
        let found = named.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(&text));
        found.map(|(value, _)| value).ok_or("no such value")
    })
}

/// An address to listen at. A port alone is on loopback.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port_alone = text.strip_prefix(':').unwrap_or(text).parse();
    let found = port_alone.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port))).ok();
    let found = found.or_else(|| text.to_socket_addrs().ok()?.min());
    found.ok_or("give an address and a port, like 127.0.0.1:7878")
}

pub(crate) fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.parse().ok().filter(|speed| (0.1..=1e6).contains(speed));
    speed.ok_or("give a factor from 0.1 to 1000000")
}
