//! What a secret looks like. Nothing here masks anything: it says where in a text something private
//! is.
//!
//! What the user gave counts as private unless it is known to be harmless (`given`). Credentials
//! that nobody gave are told by their shapes (`tokens`, `addresses`) and by the names beside them
//! (`pairs`).
//!
//! Each scanner is one pass over the text. They all run on the text as it is, and again on the text
//! with its escapes decoded. None needs a regular expression, so nothing has to be compiled first.

pub(crate) mod addresses;
pub(crate) mod escapes;
mod found;
pub(crate) mod given;
mod named;
pub(crate) mod names;
pub(crate) mod pairs;
pub(crate) mod text;
pub(crate) mod tokens;
pub(crate) mod values;

pub(crate) use found::{Found, PrivateKind, merged};
pub(crate) use named::{
    Secret, is_harmless, is_secret, is_surely_secret, is_system_variable, secrets_in,
};

/// Says whether a value has been learnt as a secret already.
pub(crate) type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// The credentials that stand out in `text`, in any of its encodings.
pub(crate) fn credentials_in(text: &str) -> Vec<Found<'static>> {
    escapes::search(text, &|text, found| scan(text, &|_| false, found))
}

/// Finds credentials by their own shape, or by what stands beside them.
pub(crate) fn scan(text: &str, is_known: IsKnown, found: &mut Vec<Found>) {
    tokens::scan(text, found);
    pairs::scan(text, is_known, found);
    addresses::scan_passwords(text, found);
}
