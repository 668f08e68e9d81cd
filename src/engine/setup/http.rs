//! What the user gives for reaching a URL. No error here repeats a header or a URL, since either
//! may hold a secret.

use std::{net::IpAddr, path::PathBuf};

use http::{HeaderName, HeaderValue};
use url::Url;

use super::LoginSetup;
use crate::{
    base::Host,
    target::{Authorities, Pin, Remote, is_loopback},
    wire::http::read_certificates,
};

#[derive(Clone, Default)]
pub(crate) struct HttpSetup {
    /// Names and values that a program gave.
    pub headers: Vec<(String, String)>,
    /// Each as `Name: value`. They were typed, so they are in the shell's history.
    pub typed_headers: Vec<String>,
    /// Each as `Name=VARIABLE`.
    pub header_variables: Vec<String>,
    pub bearer_variable: Option<String>,
    pub ca_files: Vec<PathBuf>,
    /// Each as `HOST:PORT:ADDRESS`.
    pub pins: Vec<String>,
    pub login: Option<LoginSetup>,
}

impl HttpSetup {
    /// Adds headers, credentials and the route to a URL that was named or comes from a config.
    pub(super) fn apply(&self, remote: &mut Remote, host: &Host) -> Result<(), String> {
        self.apply_headers(remote, host)?;
        for file in &self.ca_files {
            let authorities = read_authorities(host.cwd.join(file))?;
            remote.route.authorities.push(authorities);
        }
        for pin in &self.pins {
            remote.route.pins.push(parse_pin(pin)?);
        }
        if let Some(login) = &self.login {
            remote.login = Some(login.resolve(host)?.or(&remote.entry_login));
        }
        Ok(())
    }

    pub(super) fn is_given(&self) -> bool {
        !self.headers.is_empty()
            || !self.typed_headers.is_empty()
            || !self.header_variables.is_empty()
            || self.bearer_variable.is_some()
            || !self.ca_files.is_empty()
            || !self.pins.is_empty()
            || self.login.is_some()
    }

    fn apply_headers(&self, remote: &mut Remote, host: &Host) -> Result<(), String> {
        for (name, value) in &self.headers {
            set_header(remote, "header", name, value)?;
        }
        for header in &self.typed_headers {
            let (name, value) = header
                .split_once(':')
                .ok_or("--header needs the form 'Name: value'")?;
            set_header(remote, "--header", name, value.trim_start())?;
            remote.typed_headers.push(name.trim().to_owned());
        }
        for pair in &self.header_variables {
            let (name, variable) = pair
                .split_once('=')
                .ok_or("--header-env needs the form Name=VARIABLE")?;
            let value = read_variable("--header-env", variable, host)?;
            set_header(remote, "--header-env", name, value)?;
        }
        if let Some(variable) = &self.bearer_variable {
            let token = read_variable("--bearer-env", variable, host)?;
            let value = format!("Bearer {token}");
            set_header(remote, "--bearer-env", "Authorization", &value)?;
        }
        Ok(())
    }
}

pub(crate) fn parse_url(text: &str) -> Result<Url, String> {
    if !text.contains("://") {
        return Err(
            "a URL starts with http:// or https://; to start a command, put `--` before it"
                .to_owned(),
        );
    }
    let url = Url::parse(text).map_err(|error| format!("the URL cannot be read: {error}"))?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        "ws" | "wss" => Err(
            "MCP has no WebSocket transport: give the server's http:// or https:// URL".to_owned(),
        ),
        other => Err(format!(
            "the URL starts with {other}://, but must start with http:// or https://"
        )),
    }
}

fn set_header(remote: &mut Remote, option: &str, name: &str, value: &str) -> Result<(), String> {
    let name = name.trim();
    HeaderName::try_from(name).map_err(|_| {
        format!("{option}: a header's name is made of letters, digits and hyphens, with no space")
    })?;
    HeaderValue::from_bytes(value.trim_ascii().as_bytes()).map_err(|_| {
        format!("{option}: the value of {name} holds a line break or a control character")
    })?;
    remote.set_header(name, value);
    Ok(())
}

fn read_variable<'a>(option: &str, variable: &str, host: &'a Host) -> Result<&'a str, String> {
    // People pass `$TOKEN` for `TOKEN`, so what does not look like a name is not shown.
    match host.env.get(variable) {
        Some(value) if value.trim().is_empty() => {
            Err(format!("{option}: the variable {variable} is empty"))
        }
        Some(value) => Ok(value),
        None if looks_like_a_name(variable) => Err(format!(
            "{option}: the variable {variable} is not set, or not exported"
        )),
        None => Err(format!(
            "{option}: no variable has that name; give the name without `$`, not the value"
        )),
    }
}

fn looks_like_a_name(text: &str) -> bool {
    !text.is_empty()
        && text.split('_').all(|word| word.len() <= 14)
        && text
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

pub(crate) fn read_authorities(file: PathBuf) -> Result<Authorities, String> {
    let problem = match read_certificates(&file) {
        Ok(certificates) if !certificates.is_empty() => return Ok(Authorities { certificates }),
        Ok(_) => "it holds no certificate in PEM form (`-----BEGIN CERTIFICATE-----`)".to_owned(),
        Err(rustls::pki_types::pem::Error::Io(error)) => error.to_string(),
        Err(_) => "it is not valid PEM".to_owned(),
    };
    Err(format!("--ca-cert {}: {problem}", file.display()))
}

fn parse_pin(text: &str) -> Result<Pin, String> {
    let pin = split_pin(text).ok_or(
        "--resolve needs the form HOST:PORT:ADDRESS, such as mcp.example.com:443:127.0.0.1",
    )?;
    let names_loopback =
        Url::parse(&format!("http://{}", pin.host)).is_ok_and(|url| is_loopback(&url));
    if names_loopback && !pin.addresses.iter().all(IpAddr::is_loopback) {
        return Err(format!(
            "--resolve cannot send {} to another machine",
            pin.host
        ));
    }
    Ok(pin)
}

fn split_pin(text: &str) -> Option<Pin> {
    let (host, rest) = text.split_once(':')?;
    let (port, addresses) = rest.split_once(':')?;
    let addresses = addresses
        .split(',')
        .map(|address| address.trim_matches(['[', ']']).parse::<IpAddr>().ok());
    Some(Pin {
        host: url::Host::parse(host).ok()?,
        port: port.parse().ok()?,
        addresses: addresses.collect::<Option<_>>()?,
    })
}
