//! The command line, in SwiftPM's spelling.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use crate::failure::{Failure, Outcome, fail};
use crate::testing;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Configuration {
    #[default]
    Debug,
    Release,
}

impl Configuration {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Configuration::Debug => "debug",
            Configuration::Release => "release",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Verbosity {
    Quiet,
    #[default]
    Progress,
    Commands,
}

/// Which traits of the root package are enabled.
#[derive(Default)]
pub(crate) enum TraitChoice {
    #[default]
    Defaults,
    All,
    Only(Vec<String>),
}

/// What the command line adds to the commands of a build.
#[derive(Default)]
pub(crate) struct ExtraFlags {
    pub(crate) swift: Vec<String>,
    pub(crate) c: Vec<String>,
    pub(crate) linker: Vec<String>,
    /// Compiles each release executable as one unit instead.
    pub(crate) disables_thin_lto: bool,
}

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) wants_help: bool,
    /// What is not an option. For `run`, everything from the product's name on.
    pub(crate) words: Vec<OsString>,
    pub(crate) configuration: Configuration,
    pub(crate) package_path: Option<PathBuf>,
    pub(crate) scratch_path: Option<PathBuf>,
    pub(crate) product: Option<String>,
    pub(crate) target: Option<String>,
    pub(crate) jobs: Option<NonZero<usize>>,
    pub(crate) shows_bin_path: bool,
    pub(crate) skips_build: bool,
    pub(crate) keeps_resolved_versions: bool,
    pub(crate) traits: TraitChoice,
    pub(crate) flags: ExtraFlags,
    pub(crate) verbosity: Verbosity,
    pub(crate) builds_tests: bool,
    pub(crate) tests: testing::Options,
    /// `--type` and `--name`, of `init` and `describe`.
    pub(crate) kind: Option<String>,
    pub(crate) name: Option<String>,
}

impl Arguments {
    pub(crate) fn parse(command: &str, arguments: Vec<OsString>) -> Outcome<Arguments> {
        let (mut parsed, mut rest) = (Arguments::default(), arguments.into_iter());
        while let Some(argument) = rest.next() {
            let Some(option) = argument.to_str().filter(|text| text.starts_with('-')) else {
                parsed.words.push(argument);
                if command == "run" {
                    parsed.words.extend(rest.by_ref());
                }
                continue;
            };
            let (option, attached) = match option.split_once('=') {
                Some((option, value)) if option.starts_with("--") => (option, Some(value)),
                _ if option.starts_with("-j") && option.len() > 2 => ("-j", Some(&option[2..])),
                _ => (option, None),
            };
            let value = || attached.map(OsString::from).or_else(|| rest.next());
            parsed.take(option, value)?;
        }
        Ok(parsed)
    }

    fn take(&mut self, option: &str, mut next: impl FnMut() -> Option<OsString>) -> Outcome<()> {
        if self.tests.take(option, &mut next)? {
            return Ok(());
        }
        let mut raw = || next().ok_or_else(|| Failure(format!("missing value for '{option}'")));
        let text = |value: OsString| value.to_string_lossy().into_owned();
        match option {
            "-h" | "-help" | "--help" => self.wants_help = true,
            "-c" | "--configuration" => {
                self.configuration = match text(raw()?).as_str() {
                    "debug" => Configuration::Debug,
                    "release" => Configuration::Release,
                    other => fail!("'{other}' is not a configuration; use 'debug' or 'release'"),
                }
            }
            "--package-path" => self.package_path = Some(raw()?.into()),
            "--scratch-path" | "--build-path" => self.scratch_path = Some(raw()?.into()),
            "--product" => self.product = Some(text(raw()?)),
            "--target" => self.target = Some(text(raw()?)),
            "-j" | "--jobs" => match text(raw()?).parse() {
                Ok(jobs) => self.jobs = Some(jobs),
                Err(_) => fail!("'{option}' needs a number above zero"),
            },
            "--show-bin-path" => self.shows_bin_path = true,
            "--build-tests" => self.builds_tests = true,
            "--disable-thin-lto" => self.flags.disables_thin_lto = true,
            "--skip-build" => self.skips_build = true,
            "--force-resolved-versions"
            | "--disable-automatic-resolution"
            | "--only-use-versions-from-resolved-file" => {
                self.keeps_resolved_versions = true;
            }
            "--traits" => self.traits = TraitChoice::Only(text(raw()?).split(',').map(str::to_owned).collect()),
            "--enable-all-traits" => self.traits = TraitChoice::All,
            "--disable-default-traits" => self.traits = TraitChoice::Only(Vec::new()),
            "-Xswiftc" => self.flags.swift.push(text(raw()?)),
            "-Xcc" | "-Xcxx" => self.flags.c.push(text(raw()?)),
            "-Xlinker" => self.flags.linker.extend([option.to_owned(), text(raw()?)]),
            "-v" | "--verbose" => self.verbosity = Verbosity::Commands,
            "-q" | "--quiet" => self.verbosity = Verbosity::Quiet,
            "--type" => self.kind = Some(text(raw()?)),
            "--name" => self.name = Some(text(raw()?)),
            // The Swift library is always linked in, and nothing runs in a sandbox.
            "--static-swift-stdlib" | "--disable-sandbox" | "--enable-test-discovery" => {}
            _ => fail!("unknown option '{option}'; see 'apus build --help'"),
        }
        Ok(())
    }
}
