//! What the HTTP backend and the MCP backend both need of the network.

use std::error::Error;
use std::net::IpAddr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Must come before any HTTPS client is built.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its successor is a far heavier build")]
pub(crate) fn choose_tls_provider() {
    // It fails only if a provider is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
}

/// No proxy is to be used for such an address: it would see the credentials, and reach its own machine.
pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost cause, which says the most and never holds the URL.
pub(crate) fn cause(mut fault: &dyn Error) -> String {
    while let Some(inner) = fault.source() {
        fault = inner;
    }
    fault.to_string()
}

pub(crate) fn url_encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}
