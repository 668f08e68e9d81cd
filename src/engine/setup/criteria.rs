//! Reads what the user gives to adjust a diagnosis: codes to leave out, and an earlier report to
//! compare with.

use std::{
    io::{self, Read},
    path::Path,
};

use crate::{
    base::{files, limits::BASELINE_BYTES, wording},
    policy::Baseline,
    rules,
};

pub(crate) fn parse_code(code: &str) -> Result<String, String> {
    if let Some(rule) = rules::find(code) {
        return Ok(rule.code.to_owned());
    }
    match wording::closest(code, rules::all().map(|rule| rule.code)) {
        Some(meant) => Err(format!("no finding has this code; did you mean `{meant}`?")),
        None => Err("no finding has this code; `mcptriage explain` lists them".to_owned()),
    }
}

pub(crate) fn read_baseline(file: &Path) -> Result<Baseline, String> {
    let baseline = read_report(file)
        .map_err(|error| error.to_string())
        .and_then(|text| Baseline::parse(&text));
    baseline.map_err(|why| format!("cannot use {} as a baseline: {why}", file.display()))
}

fn read_report(file: &Path) -> io::Result<String> {
    const HEAD_BYTES: u64 = 4096;

    let file = files::Limited::new(files::open(file)?, BASELINE_BYTES)?;
    // Windows PowerShell's `>` writes UTF-16.
    let mut decoded = encoding_rs_io::DecodeReaderBytes::new(file);
    let mut bytes = Vec::new();
    // A pipe has no length, so one that carries something else is told by its start.
    decoded.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(io::Error::other("it is not a JSON report of mcptriage"));
    }
    decoded.read_to_end(&mut bytes)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}
