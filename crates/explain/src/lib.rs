//! `apus explain`: what a program costs after optimization, and why.
//!
//! Code generation's ledger says what remains, the optimizer's remarks say why, and a run says how often.
//!
//! | module | its job |
//! | --- | --- |
//! | `program` | optimizing and generating the program |
//! | `survey` | from the ledger and the remarks to sites |
//! | `run` | counting the sites in a run |
//! | `report`, `page` | the sites as text, and as a web page |
//! | `layout`, `size` | `--layout` and `--size` |

mod arguments;
mod layout;
mod page;
mod program;
mod report;
mod run;
mod site;
mod size;
mod sources;
mod survey;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use apus_driver::Compilation;
use arguments::{Arguments, Topic};
use program::{Form, Program};
use serde::Serialize;
use sources::Sources;

type Outcome<T> = Result<T, String>;

/// `apus explain`, given the arguments after that.
pub fn main(args: Vec<OsString>) -> ExitCode {
    let start = || {
        let arguments = Arguments::parse(args)?;
        if arguments.wants_help {
            return print(include_str!("help.txt")).map(|()| ExitCode::SUCCESS);
        }
        Ok(apus_driver::with_program(arguments.for_compiler()?, |compilation| explain(compilation, &arguments)))
    };
    start().unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::FAILURE
    })
}

fn explain(compilation: Compilation, arguments: &Arguments) -> Outcome<()> {
    match &arguments.topic {
        Topic::Layout(written) => {
            let drawing = layout::draw(compilation.cx, written)?;
            print(&if arguments.prints_json { json_lines([&drawing]) } else { drawing.to_string() })
        }
        Topic::Size => {
            let contents = size::measure(&mut Program::new(compilation))?;
            print(&if arguments.prints_json { json_lines(&contents.parts) } else { contents.text(arguments.shows_all) })
        }
        Topic::Sites => explain_sites(Program::new(compilation), arguments),
    }
}

fn explain_sites(mut program: Program, arguments: &Arguments) -> Outcome<()> {
    let folder = program::scratch_folder()?;
    let executable = folder.path().join("program");
    let ledger = match arguments.runs {
        true => program.link(Form::Counting, &executable)?,
        false => program.generate(Form::Ledger)?.1,
    };
    let written = program.written();
    let mut survey = survey::Survey::new(&program, &written, &ledger);
    let wanted = arguments.function.as_deref().map(|name| written.functions_named(program.cx, name)).transpose()?;
    let name = program.cx.module_name(program.cx.module());
    let run = arguments.runs.then(|| run::run(&executable, &name, &ledger, arguments)).transpose()?;
    run.iter().for_each(|run| survey.add_counts(&run.counts));
    let mut sites = survey.finish();
    sites.retain(|site| arguments.shows_all || !site.removed);
    sites.retain(|site| wanted.as_ref().is_none_or(|names| names.contains(&site.function)));

    let mut sources = Sources::default();
    if let Some(path) = &arguments.page {
        let page = page::render(&mut program, &sites, &mut sources)?;
        std::fs::write(path, page).map_err(|cause| format!("cannot write '{}': {cause}", path.display()))?;
    }
    match (arguments.prints_json, &arguments.page) {
        (true, _) => print(&json_lines(&sites))?,
        (false, Some(path)) => print(&format!("Wrote {}\n", path.display()))?,
        (false, None) if arguments.runs => print(&report::ranking(&sites, &mut sources, arguments.shows_all))?,
        (false, None) => print(&report::annotated_source(&sites, &mut sources))?,
    }
    match run.map(|run| run.status).filter(|status| !status.success()) {
        Some(status) => Err(format!("the program failed ({status}); the counts go up to that point")),
        None => Ok(()),
    }
}

fn json_lines<T: Serialize>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| serde_json::to_string(&item).expect("reports are plain data") + "\n").collect()
}

fn print(text: &str) -> Outcome<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the report: {cause}")),
        _ => Ok(()),
    }
}
