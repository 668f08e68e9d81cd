//! How a client reaches a URL: what its HTTP library sends and refuses, and where an entry names an
//! OAuth client.

#[derive(Debug)]
pub(crate) struct Web {
    pub library: HttpLibrary,
    /// `None` if it has not been seen.
    pub user_agent: Option<&'static str>,
    pub oauth: OAuthFields,
}

/// Each limit was met by running a client against a server that passes it.
#[derive(Debug)]
pub(crate) struct HttpLibrary {
    /// What it adds to every request. `zstd` is left out of `Accept-Encoding`, since a long stream
    /// in it cannot be read here as it comes.
    pub sends: &'static [(&'static str, &'static str)],
    /// Headers of an entry for which it sends its own.
    pub overrides: &'static [&'static str],
    /// Headers of an entry with which it makes no request.
    pub refused_headers: &'static [&'static str],
    /// Whether it leaves out a header that HTTP cannot carry, where others fail.
    pub skips_invalid_headers: bool,
    /// Whether it makes no request with a character past U+00FF in a header.
    pub needs_latin1: bool,
    /// Whether it makes no request to a URL that has a user name or a password.
    pub refuses_url_credentials: bool,
    pub blocked_ports: &'static [u16],
    /// The content encodings that it does not know. It takes such a body as it is.
    pub unread_encodings: &'static [&'static str],
    /// Whether it knows an encoding only by its name in lower case.
    pub needs_lower_case_encoding: bool,
    /// Whether it fails on a gzip body that stops before its checksum.
    pub needs_gzip_trailer: bool,
    /// Whether it fails on a `deflate` body that lacks zlib's header.
    pub needs_zlib_header: bool,
    /// Whether it fails on a body that has been compressed twice.
    pub inflates_once: bool,
    /// The names and values of a response's headers must come to fewer bytes.
    pub header_bytes: Option<usize>,
    /// The most headers that a response may have.
    pub header_count: Option<usize>,
}

/// The fields in which an entry describes its own OAuth client, each as a path of keys with dots.
#[derive(Debug)]
pub(crate) struct OAuthFields {
    pub client_id: Option<&'static str>,
    pub client_secret: Option<&'static str>,
    /// The name of the variable that holds the secret.
    pub secret_variable: Option<&'static str>,
    /// A list, or one string with spaces.
    pub scopes: Option<&'static str>,
    pub redirect_uri: Option<&'static str>,
    pub callback_port: Option<&'static str>,
    /// Where the client has the browser come back. Port 0 stands for any free one.
    pub usual_redirect: Option<&'static str>,
    /// Whether it ends that address with a segment made from the server's URL.
    pub has_redirect_per_server: bool,
    /// The address of the provider's metadata, which the client reads in place of looking for it.
    pub metadata_url: Option<&'static str>,
    /// Members of the provider's metadata, each with the field that replaces it.
    pub endpoints: &'static [(&'static str, &'static str)],
    /// The only provider at which the client logs in.
    pub issuer: Option<&'static str>,
    /// Whether it logs in without its SDK, by code that reads only the members that it needs.
    pub has_own_login: bool,
    /// Whether it refuses an issuer that is listed with a trailing slash, whatever its SDK does.
    pub needs_exact_issuer: bool,
}

impl Web {
    /// A client of which none of this is known.
    pub(crate) const UNKNOWN: Self = Self {
        library: HttpLibrary::UNKNOWN,
        user_agent: None,
        oauth: OAuthFields::NONE,
    };
}

impl HttpLibrary {
    /// Whether it undoes the encoding `name`, which the response's header gives in `label`.
    pub(crate) fn undoes(&self, name: &str, label: &str) -> bool {
        let is_misspelt = self.needs_lower_case_encoding && !label.contains(name);
        !self.unread_encodings.contains(&name) && !is_misspelt
    }

    /// It asks for compression, as most do, and refuses nothing.
    pub(crate) const UNKNOWN: Self = Self {
        sends: &[("accept-encoding", "gzip, deflate")],
        overrides: &[],
        refused_headers: &[],
        skips_invalid_headers: false,
        needs_latin1: false,
        refuses_url_credentials: false,
        blocked_ports: &[],
        unread_encodings: &[],
        needs_lower_case_encoding: false,
        needs_gzip_trailer: false,
        needs_zlib_header: false,
        inflates_once: false,
        header_bytes: None,
        header_count: None,
    };

    /// The `fetch` of Node 20 and 22, and so of Electron.
    pub(super) const NODE: Self = Self {
        sends: &[
            ("accept-language", "*"),
            ("sec-fetch-mode", "cors"),
            ("accept-encoding", "gzip, deflate"),
        ],
        overrides: &["accept", "host"],
        refused_headers: &[
            "content-length",
            "expect",
            "keep-alive",
            "transfer-encoding",
            "upgrade",
        ],
        skips_invalid_headers: false,
        needs_latin1: true,
        refuses_url_credentials: true,
        blocked_ports: FETCH_BLOCKED_PORTS,
        unread_encodings: &["zstd"],
        needs_lower_case_encoding: false,
        needs_gzip_trailer: false,
        needs_zlib_header: false,
        inflates_once: false,
        header_bytes: Some(16 << 10),
        header_count: None,
    };

    /// The `fetch` of Bun.
    pub(super) const BUN: Self = Self {
        sends: &[("accept-encoding", "gzip, deflate, br")],
        overrides: &["accept"],
        needs_latin1: true,
        needs_gzip_trailer: true,
        inflates_once: true,
        header_count: Some(256),
        ..Self::UNKNOWN
    };

    /// Rust's `reqwest`, built with gzip and zstd.
    pub(super) const REQWEST: Self = Self {
        sends: &[("accept-encoding", "gzip")],
        overrides: &["accept"],
        refused_headers: &["content-length"],
        skips_invalid_headers: true,
        unread_encodings: &["br", "deflate", "x-gzip"],
        needs_lower_case_encoding: true,
        needs_gzip_trailer: true,
        inflates_once: true,
        header_count: Some(100),
        ..Self::UNKNOWN
    };
}

impl OAuthFields {
    pub(super) const NONE: Self = Self {
        client_id: None,
        client_secret: None,
        secret_variable: None,
        scopes: None,
        redirect_uri: None,
        callback_port: None,
        usual_redirect: None,
        has_redirect_per_server: false,
        metadata_url: None,
        endpoints: &[],
        issuer: None,
        has_own_login: false,
        needs_exact_issuer: false,
    };
}

/// The ports of other protocols, which <https://fetch.spec.whatwg.org/#port-blocking> rules out.
const FETCH_BLOCKED_PORTS: &[u16] = &[
    1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102,
    103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465,
    512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993,
    995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668,
    6669, 6679, 6697, 10080,
];
