//! The OAuth client that an entry names as its own.

use url::Url;

use crate::{
    base::Host,
    clients::Field,
    config::{
        ConfigFile, Entry,
        expand::{expand, look_up},
        syntax::Node,
    },
    target::{Flow, Login, OAuthClient},
};

/// The login that the client would make for `entry`, as far as the entry decides it.
pub(super) fn read(entry: &Entry, file: &ConfigFile, host: &Host) -> Login {
    let reader = Reader { entry, file, host };
    let client = reader.client();
    Login {
        flow: Flow::Browser {
            redirect: reader.redirect(client.is_some()),
            opens_page: true,
        },
        client,
        scopes: reader.scopes(),
    }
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
    fn redirect(&self, is_registered: bool) -> Option<String> {
        let fields = &self.file.origin.client.web.oauth;
        if let Some(uri) = self.text(fields.redirect_uri) {
            return Some(uri);
        }
        let Some(port) = self.text(fields.callback_port) else {
            return fields
                .usual_redirect
                .filter(|_| is_registered)
                .map(str::to_owned);
        };
        let usual = fields.usual_redirect.unwrap_or("http://127.0.0.1/");
        let mut url = Url::parse(usual).ok()?;
        url.set_port(Some(port.parse().ok()?)).ok()?;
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
