//! Credentials, the OAuth chain and logging in.

mod chain;
mod credentials;
mod documents;
mod entry;
mod login;
pub mod site;
