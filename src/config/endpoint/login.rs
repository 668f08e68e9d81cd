//! The OAuth client that an entry names as its own.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use url::{Position, Url};

use crate::{
    base::Host,
    clients::Field,
    config::{
        ConfigFile, Entry,
        expand::{expand, look_up},
        syntax::Node,
    },
    target::{Flow, Login, OAuthClient, Provider, Remote},
};

/// Gives `remote` the login that the client would make for `entry`, as far as the entry decides it.
pub(super) fn apply(entry: &Entry, file: &ConfigFile, host: &Host, remote: &mut Remote) {
    let reader = Reader { entry, file, host };
    let client = reader.client();
    remote.entry_provider = reader.provider();
    remote.entry_login = Login {
        flow: Flow::Browser {
            redirect: reader.redirect(client.is_some(), &remote.url),
            opens_page: true,
        },
        client,
        scopes: reader.scopes(),
    };
}

struct Reader<'a> {
    entry: &'a Entry,
    file: &'a ConfigFile,
    host: &'a Host,
}

impl Reader<'_> {
    fn client(&self) -> Option<OAuthClient> {
        let fields = &self.file.origin.client.web.oauth;
        let from_variable = || {
            let name = self.text(fields.secret_variable)?;
            let (secret, _) = look_up(&name, self.file, self.host);
            Some(secret).filter(|secret| !secret.is_empty())
        };
        Some(OAuthClient {
            id: self.text(fields.client_id)?,
            secret: self.text(fields.client_secret).or_else(from_variable),
        })
    }

    fn provider(&self) -> Provider {
        let fields = &self.file.origin.client.web.oauth;
        let endpoints = fields.endpoints.iter();
        Provider {
            metadata_url: self.text(fields.metadata_url),
            endpoints: endpoints
                .filter_map(|(member, field)| Some((*member, self.text(Some(field))?)))
                .collect(),
            issuer: self.text(fields.issuer),
        }
    }

    fn scopes(&self) -> Vec<String> {
        let Some(node) = self.node(self.file.origin.client.web.oauth.scopes) else {
            return Vec::new();
        };
        let lists = node.items().iter().chain([node]);
        let lists: Vec<String> = lists.filter_map(|list| self.expanded(list)).collect();
        let scopes = lists.iter().flat_map(|list| list.split_whitespace());
        scopes.map(str::to_owned).collect()
    }

    /// A provider knows a registered client by its redirect. Any will do for one that registers.
    fn redirect(&self, is_registered: bool, server: &Url) -> Option<String> {
        let fields = &self.file.origin.client.web.oauth;
        if let Some(uri) = self.text(fields.redirect_uri) {
            return Some(uri);
        }
        let port = self.text(fields.callback_port);
        if port.is_none() && !is_registered {
            return None;
        }
        let mut url = Url::parse(fields.usual_redirect?).ok()?;
        if let Some(port) = port {
            url.set_port(Some(port.parse().ok()?)).ok()?;
        }
        if fields.has_redirect_per_server {
            url.path_segments_mut().ok()?.push(&server_id(server));
        }
        Some(url.into())
    }

    fn text(&self, path: Option<&str>) -> Option<String> {
        self.expanded(self.node(path)?)
    }

    fn node(&self, path: Option<&str>) -> Option<&Node> {
        path?
            .split('.')
            .try_fold(&self.entry.member.node, Node::get)
    }

    /// The value goes to another machine, so it is expanded as a header is.
    fn expanded(&self, node: &Node) -> Option<String> {
        let (value, _) = expand(
            node.scalar()?,
            Field::Headers,
            Some(self.entry),
            self.file,
            self.host,
        );
        Some(value).filter(|value| !value.is_empty())
    }
}

/// The first 72 bits of the URL's SHA-256.
fn server_id(server: &Url) -> String {
    let hash = digest(&SHA256, server[..Position::AfterQuery].as_bytes());
    URL_SAFE_NO_PAD.encode(hash.as_ref().get(..9).unwrap_or_default())
}
