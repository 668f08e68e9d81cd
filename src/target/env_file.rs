//! Variables from a `.env` file.

use std::{io::Read, path::Path};

use crate::limits::{CONFIG_BYTES, Limit};

/// The error never quotes the file, since any line may hold a secret.
pub fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, String> {
    let failure = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", path.display());
    let mut text = String::new();
    let file = std::fs::File::open(path).map_err(|error| failure(&error))?;
    let mut decoded = encoding_rs_io::DecodeReaderBytes::new(file).take(CONFIG_BYTES as u64 + 1);
    if decoded.read_to_string(&mut text).map_err(|error| failure(&error))? > CONFIG_BYTES {
        return Err(failure(&Limit::ConfigSize));
    }
    let describe = |error| match error {
        dotenvy::Error::LineParse(line, _) => {
            let number = text.lines().position(|other| line.contains(other.trim()) && !other.trim().is_empty());
            failure(&format!(
                "line {} is not NAME=VALUE; quote a value that has spaces",
                number.map_or(1, |index| index + 1)
            ))
        }
        other => failure(&other),
    };
    dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(describe)
}
