//! The plan and its driver, trials, the fix loop and the script of `conform`.

pub mod analyze;
mod batch;
mod capacity;
pub mod conform;
mod connect;
mod driver;
pub mod fix_loop;
mod handshakes;
mod inputs;
mod last_launch;
pub mod launch;
mod load;
pub mod oauth;
mod offer;
pub mod one_write;
mod operations;
mod plan;
pub mod runtime;
pub mod setup;
mod silence;
pub mod trial;
pub mod web;

pub use batch::check_all;
pub use driver::check;
pub use handshakes::RunPlan;
pub use inputs::Inputs;
pub use load::load;

use crate::session::Monitor;

/// The person who is watching, if there is one.
pub trait Console: Monitor {
    /// Asks the user to open `url` in a browser.
    fn show_login_page(&self, _url: &str) {}

    /// Whether [`Self::choose_tool`] can reach a person.
    fn can_ask(&self) -> bool {
        false
    }

    /// Offers tools to call, and returns the index of the chosen one.
    fn choose_tool(&self, _names: &[crate::redact::Clean]) -> Option<usize> {
        None
    }
}

/// Nobody is watching.
impl Console for () {}
