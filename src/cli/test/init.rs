//! `test --init`.

use std::{
    fs::File,
    io::{self, Write},
    process::ExitCode,
};

use super::{Args, subject};
use crate::{
    base::{Host, Layer, wording},
    cli::{
        CommandError,
        console::{Calls, Terminal},
        output_args::print,
        own_redactor, runtime,
    },
    diagnosis::Diagnosis,
    engine,
    report::{Invocation, ReportContext, starter},
    rules::View,
};

pub(super) fn run(args: &Args, host: &Host) -> Result<ExitCode, CommandError> {
    let name = args.file.display();
    if args.file.symlink_metadata().is_ok() {
        return Err(format!("{name} exists, and --init overwrites nothing"));
    }
    if !args.target.names_a_server() {
        return Err("--init needs a server: name a URL or `-- COMMAND` after the file".into());
    }
    let path = host.cwd.join(&args.file);
    let folder = path
        .parent()
        .and_then(|folder| std::path::absolute(folder).ok());
    let folder = folder
        .filter(|folder| folder.is_dir())
        .ok_or_else(|| format!("cannot write {name}: its folder does not exist"))?;
    let server = subject::one_server(args, &args.target.setup(host)?, host, &args.options()?)?;
    let terminal = Terminal::new(1, Calls::OnlyNamed);
    let line = terminal.line_for(&server);
    let checked = runtime::until_interrupted(engine::check(server, &line))?;
    drop(line);
    let view = View::new(&checked);
    let diagnosis = Diagnosis::of(&view);
    if !diagnosis.verdict.is_working() || !diagnosis.layers.get(Layer::Protocol).is_passed() {
        let context = ReportContext {
            invocation: Some(Invocation::for_gates(args.target.other_words())),
            ..ReportContext::default()
        };
        return args.output.emit(&[checked], &context);
    }
    let starter = starter::starter(&view, &folder);
    File::create_new(&args.file)
        .and_then(|mut file| file.write_all(starter.text.as_bytes()))
        .map_err(|error| format!("cannot write {name}: {error}"))?;
    let mut summary = format!(
        "Wrote {name}, with {}.\n",
        wording::count(starter.tests, "test")
    );
    if starter.skipped > 0 {
        summary += &format!(
            "Complete the {} with `skip`, and remove that line.\n",
            starter.skipped
        );
    }
    if !starter.unset.is_empty() {
        let names = starter.unset.join(", ");
        summary += &format!("It holds no secret, so set {names} to what you gave in that place.\n");
    }
    print(io::stdout(), &own_redactor().clean(&summary))?;
    Ok(ExitCode::SUCCESS)
}
