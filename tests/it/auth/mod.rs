//! Credentials, the OAuth chain and logging in.

mod chain;
mod credentials;
mod login;
mod site;
