//! The options for reaching a URL. No error here repeats a header or a URL, since either may hold a secret.

use std::{net::IpAddr, path::PathBuf};

use super::Failure;
use crate::{
    base::Host,
    target::{Authorities, Pin, Remote, is_loopback},
    wire::http::read_certificates,
};
use http::{HeaderName, HeaderValue};
use url::Url;

#[derive(Default, clap::Args)]
#[command(next_help_heading = "For a URL")]
pub struct RemoteArgs {
    /// Send the token in this environment variable as `Authorization: Bearer ...`
    #[arg(long, value_name = "VAR")]
    bearer_env: Option<String>,

    /// Send this header. For a credential, prefer --header-env
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// Send a header whose value is in an environment variable
    #[arg(long, value_name = "NAME=VAR")]
    header_env: Vec<String>,

    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Vec<PathBuf>,

    /// Connect to ADDRESS for this host and port, without DNS
    #[arg(long, value_name = "HOST:PORT:ADDRESS")]
    resolve: Vec<String>,
}

impl RemoteArgs {
    /// Adds headers, credentials and the route to a URL from the command line or from a config.
    pub fn apply(&self, remote: &mut Remote, host: &Host) -> Result<(), Failure> {
        for header in &self.header {
            let (name, value) = header.split_once(':').ok_or("--header needs the form 'Name: value'")?;
            set_header(remote, "--header", name, value.trim_start())?;
            remote.typed_headers.push(name.trim().to_owned());
        }
        for pair in &self.header_env {
            let (name, variable) = pair.split_once('=').ok_or("--header-env needs the form Name=VARIABLE")?;
            set_header(remote, "--header-env", name, read_variable("--header-env", variable, host)?)?;
        }
        if let Some(variable) = &self.bearer_env {
            let token = read_variable("--bearer-env", variable, host)?;
            set_header(remote, "--bearer-env", "Authorization", &format!("Bearer {token}"))?;
        }
        for file in &self.ca_cert {
            remote.route.authorities.push(read_authorities(host.cwd.join(file))?);
        }
        for pin in &self.resolve {
            remote.route.pins.push(parse_pin(pin)?);
        }
        Ok(())
    }

    /// Whether any of these options was given.
    pub fn is_given(&self) -> bool {
        let lists = [&self.header, &self.header_env, &self.resolve];
        self.bearer_env.is_some() || !self.ca_cert.is_empty() || lists.iter().any(|list| !list.is_empty())
    }
}

pub fn parse_url(text: &str) -> Result<Url, Failure> {
    if !text.contains("://") {
        return Err("a URL starts with http:// or https://; to start a command, put `--` before it".to_owned());
    }
    let url = Url::parse(text).map_err(|error| format!("the URL cannot be read: {error}"))?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        "ws" | "wss" => Err("MCP has no WebSocket transport: give the server's http:// or https:// URL".to_owned()),
        other => Err(format!("the URL starts with {other}://, but must start with http:// or https://")),
    }
}

fn set_header(remote: &mut Remote, option: &str, name: &str, value: &str) -> Result<(), Failure> {
    let name = name.trim();
    HeaderName::try_from(name)
        .map_err(|_| format!("{option}: a header's name is made of letters, digits and hyphens, with no space"))?;
    HeaderValue::try_from(value.trim_ascii())
        .map_err(|_| format!("{option}: the value of {name} holds a line break or a control character"))?;
    remote.set_header(name, value);
    Ok(())
}

fn read_variable<'a>(option: &str, variable: &str, host: &'a Host) -> Result<&'a str, Failure> {
    // People pass `$TOKEN` for `TOKEN`, so what does not look like a name is not shown.
    let is_name_character = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let is_name = variable.split('_').all(|word| word.len() <= 14) && variable.chars().all(is_name_character);
    match host.env.get(variable) {
        Some(value) if value.trim().is_empty() => Err(format!("{option}: the variable {variable} is empty")),
        Some(value) => Ok(value),
        None if is_name && !variable.is_empty() => {
            Err(format!("{option}: the variable {variable} is not set, or not exported"))
        }
        None => Err(format!("{option}: no variable has that name; give the name without `$`, not the value")),
    }
}

pub fn read_authorities(file: PathBuf) -> Result<Authorities, Failure> {
    let problem = match read_certificates(&file) {
        Ok(certificates) if !certificates.is_empty() => return Ok(Authorities { file, certificates }),
        Ok(_) => "it holds no certificate in PEM form (`-----BEGIN CERTIFICATE-----`)".to_owned(),
        Err(rustls::pki_types::pem::Error::Io(error)) => error.to_string(),
        Err(_) => "it is not valid PEM".to_owned(),
    };
    Err(format!("--ca-cert {}: {problem}", file.display()))
}

fn parse_pin(text: &str) -> Result<Pin, Failure> {
    let parse = || {
        let (host, rest) = text.split_once(':')?;
        let (port, addresses) = rest.split_once(':')?;
        let addresses = addresses.split(',').map(|address| address.trim_matches(['[', ']']).parse::<IpAddr>().ok());
        Some(Pin {
            host: url::Host::parse(host).ok()?,
            port: port.parse().ok()?,
            addresses: addresses.collect::<Option<_>>()?,
        })
    };
    let pin = parse().ok_or("--resolve needs the form HOST:PORT:ADDRESS, such as mcp.example.com:443:127.0.0.1")?;
    let names_loopback = Url::parse(&format!("http://{}", pin.host)).is_ok_and(|url| is_loopback(&url));
    if names_loopback && !pin.addresses.iter().all(IpAddr::is_loopback) {
        return Err(format!("--resolve cannot send {} to another machine", pin.host));
    }
    Ok(pin)
}
