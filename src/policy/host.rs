//! Another machine is contacted only if the user named it, whether directly or through a bridge
//! such as `mcp-remote`.

use url::Url;

use super::Situation;
use crate::target::{Command, Launch, is_loopback, names_host};

/// It goes by the name alone, so that nothing is looked up before there is permission.
pub(crate) fn may_contact(url: &Url, allowed: &[String]) -> bool {
    is_loopback(url) || names_host(allowed, url)
}

/// The URLs that checking the target would reach, and that are on hosts which were not allowed.
pub(crate) fn forbidden(situation: &Situation) -> Vec<Url> {
    let mut urls = Vec::new();
    if let Some(remote) = situation.target.remote() {
        urls.push(remote.url.clone());
    }
    if let Some(launch) = situation.target.launch() {
        urls.extend(bridged_urls(launch));
        for command in &situation.launch.wrapped {
            urls.extend(command.bridged_urls());
        }
    }
    urls.retain(|url| !may_contact(url, &situation.options.allow.hosts));
    urls
}

/// The URLs that a bridge in the command is given to contact.
pub(super) fn bridged_urls(launch: &Launch) -> Vec<Url> {
    Command::all(launch)
        .iter()
        .flat_map(Command::bridged_urls)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gate_goes_by_the_whole_name() {
        let allowed = ["MCP.Vendor.test", "ported.test:8443", "2001:db8::1"].map(String::from);
        let cases = [
            ("http://LOCALHOST:1/", true),
            ("http://127.8.0.1/", true),
            ("http://[::1]/", true),
            ("http://[::ffff:127.0.0.1]/", true),
            ("https://mcp.vendor.test./mcp", true),
            ("https://ported.test:8443/", true),
            ("https://[2001:db8::1]/", true),
            ("https://ported.test/", false),
            ("https://sub.mcp.vendor.test/", false),
            ("http://localhost.other.test/", false),
            ("http://localhost@other.test/", false),
            ("http://0.0.0.0/", false),
        ];
        for (url, expected) in cases {
            assert_eq!(
                may_contact(&url.parse().unwrap(), &allowed),
                expected,
                "{url}"
            );
        }
    }
}
