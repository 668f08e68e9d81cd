//! A protected MCP server and its authorization server on one mock. Left alone, both are sound and
//! strict.

use std::{collections::HashMap, sync::Mutex};

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::{
    support::{Outcome, Sandbox},
    web::mock::{Asked, Mock, Reply, mcp},
};

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
pub const ISSUER_METADATA: &str = "/.well-known/oauth-authorization-server/id";

/// Answers in the site's place, where it returns something.
pub type Fault = fn(&Asked) -> Option<Reply>;

pub fn start(fault: impl Fn(&Asked) -> Option<Reply> + Send + Sync + 'static) -> Mock {
    let authorized = Mutex::new(HashMap::new());
    Mock::start(move |asked| {
        fault(asked).unwrap_or_else(|| match asked.path.as_str() {
            "/mcp" if has_token(asked) => mcp(asked),
            "/mcp" => challenge(asked, 401, ""),
            RESOURCE_METADATA => resource_metadata(asked, json!({})),
            ISSUER_METADATA => issuer_metadata(asked, json!({})),
            "/id/register" | "/register" => Reply::json(201, &registration(asked)),
            "/id/authorize" | "/authorize" => {
                *authorized.lock().unwrap() = query(asked);
                let issuer = format!(
                    "{}{}",
                    asked.origin,
                    asked.path.trim_end_matches("/authorize")
                );
                come_back(
                    asked,
                    &[
                        ("code", &secret("code")),
                        ("state", &query(asked)["state"]),
                        ("iss", &issuer),
                    ],
                )
            }
            "/id/token" | "/token" => token(asked, &authorized.lock().unwrap()),
            _ => Reply::text(404, "Not Found"),
        })
    })
}

/// Checks the site's `/mcp`, with `TOKEN` set to `given`.
pub fn check(site: &Mock, given: &str, flags: &[&str]) -> Outcome {
    Sandbox::new()
        .with_env("TOKEN", given)
        .check(&[flags, &[&site.url("/mcp")]].concat())
}

/// A value that looks random, and is the same for the same label.
pub fn secret(label: &str) -> String {
    digest(&SHA256, label.as_bytes()).as_ref()[..16]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

pub fn jwt(claims: Value) -> String {
    let part = |json: Value| URL_SAFE_NO_PAD.encode(json.to_string());
    format!(
        "{}.{}.{}",
        part(json!({"alg": "HS256"})),
        part(claims),
        secret("signature")
    )
}

pub fn has_token(asked: &Asked) -> bool {
    asked.header("authorization") == Some(&format!("Bearer {}", secret("token")))
}

pub fn challenge(asked: &Asked, status: u16, parameters: &str) -> Reply {
    let header = format!(
        "Bearer {parameters}resource_metadata=\"{}{RESOURCE_METADATA}\"",
        asked.origin
    );
    Reply::text(status, "").header("WWW-Authenticate", &header)
}

/// The sound document with these fields changed. A null removes its field.
pub fn resource_metadata(asked: &Asked, changes: Value) -> Reply {
    let sound = json!({
        "resource": format!("{}/mcp", asked.origin),
        "authorization_servers": [format!("{}/id", asked.origin)],
        "scopes_supported": ["files:read", "offline_access"],
    });
    changed(sound, changes)
}

pub fn issuer_metadata(asked: &Asked, changes: Value) -> Reply {
    let issuer = format!("{}/id", asked.origin);
    let sound = json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "registration_endpoint": format!("{issuer}/register"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": true,
    });
    changed(sound, changes)
}

pub fn registration(asked: &Asked) -> Value {
    json!({"client_id": "fresh", "redirect_uris": asked.json["redirect_uris"]})
}

pub fn grant() -> Value {
    json!({
        "access_token": secret("token"),
        "refresh_token": secret("refresh"),
        "token_type": "bearer",
        "expires_in": 600,
    })
}

/// In `changes`, a null removes a field, and the string `NULL` makes it null.
pub fn changed(mut document: Value, changes: Value) -> Reply {
    let fields = document.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    for value in fields.values_mut().filter(|value| *value == "NULL") {
        *value = Value::Null;
    }
    Reply::json(200, &document)
}

/// The redirect that ends an authorization request.
pub fn come_back(asked: &Asked, parameters: &[(&str, &str)]) -> Reply {
    Reply::text(302, "").header(
        "Location",
        Url::parse_with_params(&query(asked)["redirect_uri"], parameters)
            .unwrap()
            .as_str(),
    )
}

pub fn query(asked: &Asked) -> HashMap<String, String> {
    form(asked.target.split_once('?').map_or("", |(_, query)| query))
}

pub fn form(text: &str) -> HashMap<String, String> {
    form_urlencoded::parse(text.as_bytes())
        .into_owned()
        .collect()
}

fn token(asked: &Asked, authorized: &HashMap<String, String>) -> Reply {
    let given = form(&asked.body);
    let is_valid = match given["grant_type"].as_str() {
        "client_credentials" => {
            let basic = format!(
                "Basic {}",
                STANDARD.encode(format!("robot:{}", secret("client")))
            );
            asked.header("authorization") == Some(&basic)
                || given.get("client_secret") == Some(&secret("client"))
        }
        _ => {
            given["code"] == secret("code")
                && URL_SAFE_NO_PAD.encode(digest(&SHA256, given["code_verifier"].as_bytes()))
                    == authorized["code_challenge"]
                && ["redirect_uri", "resource"]
                    .iter()
                    .all(|name| given[*name] == authorized[*name])
        }
    };
    if !is_valid {
        return Reply::json(401, &json!({"error": "invalid_client"}));
    }
    Reply::json(200, &grant())
}
