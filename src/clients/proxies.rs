//! Which variables a client takes its proxy from.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Proxies {
    pub usually: ProxyVariables,
    /// What holds in place of that once `NO_PROXY` is set.
    pub with_exemptions: Option<ProxyVariables>,
    /// Whether it reaches this machine directly, whatever `NO_PROXY` says.
    pub exempts_loopback: bool,
}

/// For a URL of each scheme, the variables of which the first that is set wins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ProxyVariables {
    pub http: &'static [&'static str],
    pub https: &'static [&'static str],
}

impl Proxies {
    /// As in curl, Python and Node, each scheme has its own, and the lower-case name wins.
    pub(crate) const USUAL: Self = Self {
        usually: ProxyVariables {
            http: &["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
            https: &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        },
        with_exemptions: None,
        exempts_loopback: false,
    };
}

impl ProxyVariables {
    /// Either scheme takes the other's variable, and neither takes `ALL_PROXY`.
    pub(super) const EITHER: Self =
        Self::for_both(&["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"]);

    pub(super) const fn for_both(names: &'static [&'static str]) -> Self {
        Self {
            http: names,
            https: names,
        }
    }
}
