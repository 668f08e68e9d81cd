//! The plan and its driver, trials, the fix loop and the script of `conform`.

pub(crate) mod analyze;
mod batch;
mod bridge;
mod capacity;
pub(crate) mod conform;
mod connect;
mod driver;
pub(crate) mod fix_loop;
mod handshakes;
mod inputs;
mod last_launch;
pub(crate) mod launch;
mod load;
mod log_level;
pub(crate) mod oauth;
mod offer;
pub(crate) mod one_write;
mod operations;
mod plan;
pub(crate) mod runtime;
pub(crate) mod setup;
mod silence;
mod stay;
pub(crate) mod suite;
pub(crate) mod trial;
pub(crate) mod web;

pub(crate) use batch::check_all;
pub(crate) use driver::check;
pub(crate) use handshakes::RunPlan;
pub(crate) use inputs::Inputs;
pub(crate) use load::load;

use crate::session::Monitor;

/// The person who is watching, if there is one.
pub(crate) trait Console: Monitor {
    /// Asks the user to open `url` in a browser.
    fn show_login_page(&self, _url: &str) {}

    /// The check has ended. If its neighbours may have disturbed it, it is made again.
    fn show_result(&self, _checked: &crate::rules::Investigation) {}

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
