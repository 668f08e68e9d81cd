//! Puts a short question to a program, such as `node --version`.

use std::{path::Path, time::Duration};

use super::downloads::set_variables;
use crate::{
    target::{Launch, runners::offline_variables},
    wire::stdio::output_of,
};

/// What `program` prints on both streams in the server's surroundings, if it soon succeeds.
pub(crate) async fn ask(program: &Path, args: &[&str], surroundings: &Launch) -> Option<String> {
    let mut question = Launch {
        program: program.to_str()?.to_owned(),
        args: args.iter().map(|arg| arg.to_string()).collect(),
        ..surroundings.clone()
    };
    // A question must not make a tool fetch anything.
    set_variables(
        &mut question,
        offline_variables().chain([("GOTOOLCHAIN", "local")]),
    );
    output_of(&question, Duration::from_secs(5)).await
}
