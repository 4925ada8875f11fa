//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Outcome;

#[derive(Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    Sites,
    /// Of a type, as it was written.
    Layout(String),
    Size,
}

#[derive(Default)]
pub struct Arguments {
    pub wants_help: bool,
    pub topic: Topic,
    pub function: Option<String>,
    pub shows_all: bool,
    pub runs: bool,
    pub prints_json: bool,
    pub page: Option<PathBuf>,
    /// What follows `--`.
    pub for_program: Vec<OsString>,
    /// Those of `apusc`, or else of `apus build`.
    for_build: Vec<OsString>,
}

fn is_swift(argument: &OsString) -> bool {
    Path::new(argument).extension().is_some_and(|extension| extension == "swift")
}

impl Arguments {
    pub fn parse(args: Vec<OsString>) -> Outcome<Arguments> {
        let (mut parsed, mut rest) = (Arguments::default(), args.into_iter());
        while let Some(argument) = rest.next() {
            let text = argument.to_str().unwrap_or_default();
            let (option, attached) = text.split_once('=').map_or((text, None), |(option, value)| (option, Some(value)));
            let mut value = || {
                let value = attached.map(OsString::from).or_else(|| rest.next());
                value.ok_or_else(|| format!("missing value for '{option}'"))
            };
            match option {
                "-h" | "-help" | "--help" => parsed.wants_help = true,
                "--function" => parsed.function = Some(value()?.to_string_lossy().into_owned()),
                "--layout" => parsed.choose(Topic::Layout(value()?.to_string_lossy().into_owned()))?,
                "--html" => parsed.page = Some(value()?.into()),
                "--size" => parsed.choose(Topic::Size)?,
                "--all" => parsed.shows_all = true,
                "--run" => parsed.runs = true,
                "--json" => parsed.prints_json = true,
                "--" => parsed.for_program.extend(rest.by_ref()),
                _ => parsed.for_build.push(argument),
            }
        }
        parsed.check().map(|()| parsed).map_err(str::to_owned)
    }

    fn choose(&mut self, topic: Topic) -> Outcome<()> {
        match std::mem::replace(&mut self.topic, topic) {
            Topic::Sites => Ok(()),
            _ => Err("give one of --layout and --size, once".to_owned()),
        }
    }

    fn check(&self) -> Result<(), &'static str> {
        if self.topic != Topic::Sites && (self.runs || self.page.is_some() || self.function.is_some()) {
            Err("--layout and --size do not go with --run, --html or --function")
        } else if !self.runs && !self.for_program.is_empty() {
            Err("the arguments after '--' are for the program, and need --run")
        } else if self.page.as_ref().is_some_and(|page| is_swift(&page.into())) {
            Err("--html needs the name of the page to write, and would overwrite a Swift file")
        } else {
            Ok(())
        }
    }

    /// Whether a run also prints the runtime's own totals.
    pub fn wants_totals(&self) -> bool {
        self.for_build.iter().any(|argument| argument == "-runtime-stats")
    }

    /// The command line of `apusc` that builds the program. In a package, this first builds what that imports.
    pub fn for_compiler(&self) -> Outcome<Vec<OsString>> {
        let given = match self.for_build.iter().any(is_swift) {
            true => self.for_build.clone(),
            false => apus_package::compiler_arguments(self.for_build.clone()).map_err(|failure| failure.to_string())?,
        };
        Ok(["-O".into()].into_iter().chain(given).collect())
    }
}
