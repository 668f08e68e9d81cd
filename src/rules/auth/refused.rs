//! A credential was sent, and something about it explains the refusal.

use jiff::Timestamp;

use super::{credential_issues, record::with_refusal};
use crate::{
    base::{Layer, wording},
    clients::Field,
    config::advice,
    evidence::{
        Sender,
        oauth::{Claims, Credential, Refusal, address::canonical},
    },
    policy::login::covers,
    rules::{Attempt, Finding, Findings, View},
};

rules! {
    /// The server refused a credential that is not written as it should be: `Bearer` twice or not
    /// at all, quotation marks, a variable that was never expanded, a placeholder, or a token that
    /// was cut short. Servers answer with 400 or 401, and clients often offer a login that cannot
    /// help.
    ///
    /// Send exactly `Authorization: Bearer`, one space and the token.
    CREDENTIAL_MALFORMED = "credential-malformed", Auth, "The credential is written wrongly",
        "https://www.rfc-editor.org/rfc/rfc6750#section-2.1",
        owner: User, supersedes: [auth::access::RULES];

    /// The token's `exp` claim lies in the past by the server's clock, or the server says that it
    /// has expired. A token that is pasted into a config is never refreshed, so it works for an
    /// hour or a day and then stops.
    ///
    /// Get a new token, or remove the header so that the client logs in and refreshes by itself.
    CREDENTIAL_EXPIRED = "credential-expired", Auth, "The token has expired",
        spec!("basic/authorization"),
        owner: User, supersedes: [auth::access::RULES];

    /// The token's `nbf` claim lies in the future by the server's clock. With a fresh token, that
    /// means that the clocks of the server and of the token's issuer differ.
    ///
    /// Set both clocks right, or wait until the token's time has come.
    CREDENTIAL_NOT_YET_VALID = "credential-not-yet-valid", Auth, "The token is not valid yet",
        "https://www.rfc-editor.org/rfc/rfc7519#section-4.1.5",
        owner: User, supersedes: [auth::access::RULES];

    /// The token was issued for another service: its `aud` claim does not name this server. A
    /// server must refuse it. The login succeeds and every request then gets 401, because the
    /// client sent no `resource` parameter or the authorization server ignored it.
    ///
    /// Ask for the token with `resource` set to the server's identifier, or set that audience at
    /// the provider.
    WRONG_AUDIENCE = "wrong-audience", Auth, "The token is for another service",
        spec!("basic/authorization"),
        owner: User, supersedes: [auth::access::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(refusal) = Refusal::find(view) else {
        return;
    };
    let given = Credential::all(&view.target);
    // A refusal for want of scope shows that the token itself was understood.
    if given.is_empty() || super::access::lacks_scope(&refusal) {
        return;
    }
    if let Some(finding) = explanation(&given, &refusal, view, found) {
        found.push(with_refusal(finding, &refusal, view));
    }
}

/// The first thing about the credentials that explains the refusal.
fn explanation(
    given: &[Credential],
    refusal: &Refusal,
    view: &View,
    found: &mut Findings,
) -> Option<Finding> {
    for credential in given {
        if let Some(finding) = malformed(credential, refusal, view, found) {
            return Some(finding);
        }
    }
    let claims = given
        .iter()
        .find_map(Credential::claims)
        .unwrap_or_default();
    if let Some(finding) = out_of_time(&claims, refusal) {
        return Some(finding);
    }
    if let Some(finding) = wrong_audience(&claims, refusal, view) {
        return Some(finding);
    }
    called_malformed(refusal)
}

fn malformed(
    given: &Credential,
    refusal: &Refusal,
    view: &View,
    found: &mut Findings,
) -> Option<Finding> {
    // A recording holds only a mask of the value, and a login's token is not the user's to fix.
    if refusal.exchange.run.sender != Sender::Mcptriage || view.oauth.login.is_some() {
        return None;
    }
    let issue = credential_issues::of(given, refusal)?;
    let needs_new_value = issue.repair.is_none() && !draws_on_variable(view);
    // A trial calls no tool, so it would pass whatever it changed.
    let repair = if refusal.is_call() {
        None
    } else {
        issue.repair
    };
    if issue.needs_proof {
        match view.attempt(repair.clone(), Layer::Auth) {
            Attempt::Worked(_) => {}
            Attempt::Untried(change) => {
                found.propose(&CREDENTIAL_MALFORMED, change);
                return None;
            }
            Attempt::NoneWorked => return None,
        }
    }
    let shared = if needs_new_value {
        advice::if_shared(view.config.as_ref(), Field::Headers, "TOKEN")
    } else {
        String::new()
    };
    let finding = CREDENTIAL_MALFORMED.error(format!("{} {}", given.place, issue.what));
    Some(finding.fix(format!("{}{shared}", issue.fix)).change(repair))
}

fn draws_on_variable(view: &View) -> bool {
    let entry = view.config.as_ref().and_then(|facts| facts.entry.as_ref());
    entry.is_some_and(|entry| entry.uses().any(|(_, used)| used.placeholder.is_deliberate))
}

fn called_malformed(refusal: &Refusal) -> Option<Finding> {
    let phrases = [
        "badly formatted",
        "malformed",
        "header format",
        "invalid format",
        "invalid request",
    ];
    let is_malformed = refusal.says(&phrases) && !refusal.says(&["expired", "revoked"]);
    if !is_malformed || refusal.is_in_band() {
        return None;
    }
    let finding = CREDENTIAL_MALFORMED
        .error("the server cannot read the credential")
        .fix(
            "Copy the credential again, and send it in the form that the server's documentation \
             gives",
        );
    Some(finding)
}

fn out_of_time(claims: &Claims, refusal: &Refusal) -> Option<Finding> {
    let here = Timestamp::try_from(refusal.exchange.run.started?).ok()?;
    let now = refusal.server_time().unwrap_or(here);
    let skew = here.as_second().abs_diff(now.as_second()) > 60;

    let set_clock = "Set the server's clock right: by this machine's, the token is valid";
    let renew = "Get a new token. If the server offers a login, remove the header, and the client \
                 will renew its own";
    let says_expired = refusal.says(&["expired"])
        && !refusal.says(&["or expired", "expired or", "invalid expired"]);
    let finding = match (claims.expires, claims.not_before) {
        (Some(end), _) if end <= now => CREDENTIAL_EXPIRED
            .error(format!("the token expired at {end}"))
            .fix(if skew && end > here { set_clock } else { renew }),
        (_, Some(start)) if start > now => {
            let wait = "Wait until then. If the token is fresh, set the clock of its issuer right";
            CREDENTIAL_NOT_YET_VALID
                .error(format!("the token is not valid before {start}"))
                .fix(if skew && start <= here {
                    set_clock
                } else {
                    wait
                })
        }
        // Some servers call every refused token expired, so a claim that says otherwise outweighs
        // them.
        (None, _) if says_expired => CREDENTIAL_EXPIRED
            .error("the server says that the credential has expired")
            .fix(renew),
        _ => return None,
    };
    if !skew {
        return Some(finding);
    }
    Some(finding.evidence(format!(
        "the server's clock reads {now}, and this machine's {here:.0}"
    )))
}

fn wrong_audience(claims: &Claims, refusal: &Refusal, view: &View) -> Option<Finding> {
    let url = &view.target.remote()?.url;
    let published = view.oauth.chain.as_ref().and_then(|chain| chain.resource());
    let expected = published.map_or_else(|| canonical(url), str::to_owned);
    let audiences = &claims.audiences;
    let is_named = audiences.contains(&expected);
    let is_near = audiences
        .iter()
        .any(|audience| covers(audience, url) && !is_slash_apart(audience, &expected));
    // A server with keys of its own may use any word as its audience, so a word proves nothing
    // without metadata.
    let is_comparable = !audiences.is_empty() && published.is_some()
        || audiences
            .iter()
            .any(|audience| audience.starts_with("http"));
    let has_other_reason = refusal.status == Some(403)
        || refusal.is_in_band()
        || refusal.says(&["signature", "revoked"]);
    let looks_wrong = is_comparable && !is_named && !is_near && !has_other_reason;
    if !refusal.says(&["audience", "aud"]) && !looks_wrong {
        return None;
    }
    let names = wording::list(audiences.iter().map(|audience| format!("`{audience}`")));
    let message = if audiences.is_empty() || is_named {
        "the server says that the token was issued for another service".into()
    } else if audiences
        .iter()
        .any(|audience| is_slash_apart(audience, &expected))
    {
        format!(
            "the token was issued for {names}, which differs from `{expected}` by a trailing slash"
        )
    } else {
        format!("the token was issued for {names}, not for this server")
    };
    let fix = if is_named {
        format!("Make the server accept `{expected}` as the audience of its tokens")
    } else if view.oauth.grant().is_some() {
        format!(
            "Set the audience to `{expected}` at the authorization server: it ignored the \
             `resource` parameter"
        )
    } else {
        format!(
            "Get a token for this server, with `resource={expected}`, or set that audience at the \
             provider"
        )
    };
    Some(WRONG_AUDIENCE.error(message).fix(fix))
}

fn is_slash_apart(one: &str, other: &str) -> bool {
    one.trim_end_matches('/') == other.trim_end_matches('/')
}
