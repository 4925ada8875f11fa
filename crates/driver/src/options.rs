//! The command line of `apusc`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use apus_diagnostics::WarningPolicy;
use apus_optimizer::Level;
use apus_syntax::{LanguageMode, ParseOptions};

use crate::failure::{Failure, Outcome};
use crate::modules::SearchPaths;

pub const COMPILER_HELP: &str = include_str!("compiler_help.txt");

pub enum Request {
    Help,
    Version,
    Compile(Box<Options>),
}

/// How far compilation goes, in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Parse,
    DumpParse,
    Typecheck,
    DumpAst,
    RawSil,
    Module,
    Sib,
    Merge,
    DumpSummary,
    Sil,
    RawIr,
    Ir,
    Assembly,
    Object,
    Library,
    #[default]
    Executable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugInfo {
    #[default]
    None,
    Lines,
    /// Variables too.
    Full,
}

/// The files of a build with thin link-time optimization.
#[derive(Clone, Default)]
pub struct LtoOptions {
    pub sib: Option<PathBuf>,
    pub summaries: Vec<PathBuf>,
    /// From `-emit-module-summary-path`.
    pub summary_output: Option<PathBuf>,
    /// From `-module-summary-path`.
    pub merged: Option<PathBuf>,
    pub why_live: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Options {
    pub sources: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub stage: Stage,
    pub module_name: Option<String>,
    pub parse_as_library: bool,
    pub parse: ParseOptions,
    pub search: SearchPaths,
    pub warnings: WarningPolicy,
    pub optimizer: apus_optimizer::Options,
    /// Objects, archives and flags for the C compiler that links, in the order given.
    pub link_args: Vec<OsString>,
    pub static_executable: bool,
    pub runtime_stats: bool,
    pub times_passes: bool,
    /// Even for a debug build.
    pub uses_llvm: bool,
    /// Where to keep what the next build may reuse.
    pub build_cache: Option<PathBuf>,
    pub is_testable: bool,
    pub debug_info: DebugInfo,
    pub static_library: bool,
    /// Where to write the module file, besides the output.
    module_path: Option<PathBuf>,
    /// Whether to write a dependency file, and where if not beside the output.
    dependencies: Option<Option<PathBuf>>,
    pub lto: LtoOptions,
}

/// The arguments that have not been read yet.
pub type Args = std::vec::IntoIter<OsString>;

impl Request {
    pub fn parse(args: Vec<OsString>) -> Outcome<Self> {
        let (mut options, mut args) = (Options::default(), with_response_files(args)?.into_iter());
        while let Some(arg) = args.next() {
            match arg.to_str() {
                Some("-h" | "-help" | "--help") => return Ok(Self::Help),
                Some("-version" | "--version") => return Ok(Self::Version),
                Some(flag) if flag.starts_with('-') => options.take_flag(flag, &mut args)?,
                _ => options.take_input(arg.into())?,
            }
        }
        options.check()?;
        Ok(Self::Compile(Box::new(options)))
    }
}

/// Replaces each `@FILE` by the words in that file, which are quoted as for a shell.
fn with_response_files(args: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let mut expanded = Vec::new();
    for arg in args {
        match arg.to_str().and_then(|arg| arg.strip_prefix('@')).map(Path::new).filter(|path| path.is_file()) {
            Some(path) => {
                let text = std::fs::read_to_string(path).map_err(Failure::cannot("read", path))?;
                let words = shell_words::split(&text).map_err(Failure::cannot("read", path))?;
                expanded.extend(words.into_iter().map(OsString::from));
            }
            None => expanded.push(arg),
        }
    }
    Ok(expanded)
}

impl Options {
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Outcome<()> {
        let mut value = || args.next().ok_or_else(|| Failure::new(format!("missing argument value for '{flag}'")));
        let text = |value: OsString| value.to_string_lossy().into_owned();
        match flag {
            "-o" => self.output = Some(value()?.into()),
            "-Onone" => self.optimizer.level = Level::None,
            "-O" => self.optimizer.level = Level::Speed,
            "-Osize" => self.optimizer.level = Level::Size,
            "-Ounchecked" => self.optimizer.level = Level::Unchecked,
            // Apus always sees the whole module, and always links the Swift library in.
            "-wmo" | "-whole-module-optimization" | "-static-stdlib" => {}
            "-static-executable" => self.static_executable = true,
            "-module-name" => self.module_name = Some(text(value()?)),
            "-parse-as-library" => self.parse_as_library = true,
            "-swift-version" => self.parse.language_mode = language_mode(&text(value()?))?,
            "-enable-upcoming-feature" => self.parse.features.push(text(value()?).into()),
            "-warnings-as-errors" => self.warnings = WarningPolicy::AsErrors,
            "-suppress-warnings" => self.warnings = WarningPolicy::Suppress,
            "-D" => self.parse.defines.push(text(value()?).into()),
            "-l" | "-L" | "-Xlinker" => self.link_args.extend([flag.into(), value()?]),
            "-I" => self.search.folders.push(value()?.into()),
            "-Xcc" => self.search.c_flags.push(text(value()?)),
            "-import-objc-header" => self.search.bridging_header = Some(value()?.into()),
            "-sil-verify-all" => self.optimizer.verify = true,
            "-disable-pass" => {
                let name = text(value()?);
                apus_optimizer::Pass::named(&name).map_err(Failure::new)?;
                self.optimizer.disabled_passes.push(name);
            }
            "-static" => self.static_library = true,
            "-emit-module-path" => self.module_path = Some(value()?.into()),
            "-emit-dependencies" => _ = self.dependencies.get_or_insert(None),
            "-emit-dependencies-path" => self.dependencies = Some(Some(value()?.into())),
            "-emit-module-summary-path" => self.lto.summary_output = Some(value()?.into()),
            "-module-summary-path" => self.lto.merged = Some(value()?.into()),
            "-why-live" => self.lto.why_live.push(text(value()?)),
            "-g" => self.debug_info = DebugInfo::Full,
            "-gline-tables-only" => self.debug_info = DebugInfo::Lines,
            "-gnone" => self.debug_info = DebugInfo::None,
            "-time-passes" => self.times_passes = true,
            "-build-cache" => self.build_cache = Some(value()?.into()),
            "-use-llvm" => self.uses_llvm = true,
            "-Rpass" => self.optimizer.remarks = true,
            "-runtime-stats" => self.runtime_stats = true,
            "-default-isolation" => self.parse.features.extend(default_isolation(&text(value()?))?),
            // The language mode decides how strictly concurrency is checked.
            "-strict-concurrency=complete" | "-strict-concurrency=targeted" | "-strict-concurrency=minimal" => {}
            "-package-name" => self.parse.package_name = Some(text(value()?).into()),
            // Manifests pass these to tune swiftc. Every module is optimized with all the others.
            "-Xfrontend" | "-enable-experimental-feature" => _ = value()?,
            "-cross-module-optimization" | "-enable-library-evolution" | "-no-whole-module-optimization" => {}
            // Apus uses every processor, and checks exclusivity unless told `-Ounchecked`.
            "-j" | "-num-threads" => _ = value()?,
            _ if flag.strip_prefix("-j").is_some_and(|count| count.parse::<u32>().is_ok()) => {}
            "-enforce-exclusivity=checked" => {}
            "-target" => check_target(&text(value()?))?,
            "-enable-bare-slash-regex" => self.parse.features.push("BareSlashRegexLiterals".into()),
            "-enable-testing" => self.is_testable = true,
            _ if flag.starts_with("-I") => self.search.folders.push(flag[2..].into()),
            _ if flag.starts_with("-D") => self.parse.defines.push(flag[2..].into()),
            _ if flag.starts_with("-l") || flag.starts_with("-L") => self.link_args.push(flag.into()),
            _ => self.stage = stage(flag).ok_or_else(|| Failure::new(format!("unknown argument: '{flag}'")))?,
        }
        Ok(())
    }

    fn take_input(&mut self, path: PathBuf) -> Outcome<()> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("swift") if self.sources.contains(&path) => {
                return Err(Failure::new(format!("'{}' is given twice", path.display())));
            }
            Some("swift") => self.sources.push(path),
            Some("sib") if self.lto.sib.is_some() => return Err(Failure::new("compile one .sib file at a time")),
            Some("sib") => self.lto.sib = Some(path),
            Some("summary") => self.lto.summaries.push(path),
            _ if matches!(self.stage, Stage::Merge | Stage::DumpSummary) => self.lto.summaries.push(path),
            Some("o" | "a" | "so") => self.link_args.push(path.into()),
            _ => return Err(Failure::new(format!("'{}' is not a Swift file, an object or a library", path.display()))),
        }
        Ok(())
    }

    /// The object files on the command line.
    pub fn objects(&self) -> impl Iterator<Item = &Path> {
        self.link_args.iter().map(Path::new).filter(|path| path.extension().is_some_and(|extension| extension == "o"))
    }

    /// Whether the kinds of input fit the kind of output.
    fn check_inputs(&self) -> Result<(), &'static str> {
        let (has_sources, has_sib) = (!self.sources.is_empty(), self.lto.sib.is_some());
        let has_summaries = !self.lto.summaries.is_empty();
        let links_objects = matches!(self.stage, Stage::Executable | Stage::Library) && self.objects().next().is_some();
        match self.stage {
            Stage::Merge | Stage::DumpSummary if has_summaries && !has_sources && !has_sib => Ok(()),
            Stage::Merge | Stage::DumpSummary => {
                Err("-cross-module-opt and -dump-module-summary take summaries, and nothing else")
            }
            _ if has_summaries => Err("summaries are the inputs of -cross-module-opt and -dump-module-summary only"),
            _ if !self.lto.why_live.is_empty() => Err("-why-live goes with -cross-module-opt"),
            stage if stage != Stage::Sib && self.lto.summary_output.is_some() => {
                Err("-emit-module-summary-path goes with -emit-sib")
            }
            stage if has_sib && (has_sources || !(Stage::Sil..=Stage::Object).contains(&stage)) => {
                Err("a .sib file is compiled alone, with -c, -emit-sil, -emit-ir or -S")
            }
            _ if !has_sib && self.lto.merged.is_some() => Err("-module-summary-path goes with a .sib file"),
            _ if has_sources || has_sib || links_objects => Ok(()),
            _ => Err("no input files"),
        }
    }

    /// Where the module's file goes, if it is asked for.
    pub fn module_output(&self) -> Option<PathBuf> {
        self.module_path.clone().or((self.stage == Stage::Module).then(|| self.output_path()))
    }

    pub fn dependencies_path(&self) -> Option<PathBuf> {
        let beside_output = || match self.output_path() {
            path if path == Path::new("-") => format!("{}.d", self.module_name()).into(),
            path => path.with_extension("d"),
        };
        self.dependencies.clone().map(|path| path.unwrap_or_else(beside_output))
    }

    pub fn check(&self) -> Outcome<()> {
        self.check_inputs().map_err(Failure::new)?;
        if let Some(name) = self.module_name.as_ref().filter(|name| !is_module_name(name)) {
            return Err(Failure::new(format!(
                "'{name}' cannot be a module's name: it must be an identifier other than 'Swift'"
            )));
        }
        let output = self.output_path().canonicalize().ok();
        match self.sources.iter().find(|source| output.is_some() && source.canonicalize().ok() == output) {
            Some(source) => Err(Failure::new(format!("the output would overwrite '{}'", source.display()))),
            None => Ok(()),
        }
    }

    /// Without a flag, the stem of the output or of the only source, if that is an identifier.
    pub fn module_name(&self) -> String {
        let only_source = self.sources.first().filter(|_| self.sources.len() == 1).or(self.lto.sib.as_ref());
        let stem = self.output.as_ref().or(only_source).and_then(|path| path.file_stem()?.to_str());
        self.module_name.as_deref().or(stem.filter(|stem| is_module_name(stem))).unwrap_or("main").to_owned()
    }

    /// `-` is standard output.
    pub fn output_path(&self) -> PathBuf {
        let name = match (&self.module_name, &self.sources[..]) {
            (None, [only]) => only.file_stem().unwrap_or_default().to_owned(),
            _ => self.module_name().into(),
        };
        self.output.clone().unwrap_or_else(|| match self.stage {
            Stage::Executable => name.into(),
            Stage::Module => format!("{}.swiftmodule", self.module_name()).into(),
            Stage::Sib => format!("{}.sib", self.module_name()).into(),
            Stage::Merge => "merged.summary".into(),
            Stage::Library if self.static_library => format!("lib{}.a", self.module_name()).into(),
            Stage::Library => format!("lib{}.so", self.module_name()).into(),
            Stage::Object => PathBuf::from(name).with_added_extension("o"),
            _ => "-".into(),
        })
    }

    /// The index of the source that may hold top-level code.
    pub fn main_source(&self) -> Option<usize> {
        let is_main =
            |source: &PathBuf| self.sources.len() == 1 || source.file_name().is_some_and(|name| name == "main.swift");
        self.sources.iter().position(is_main).filter(|_| !self.parse_as_library && self.stage != Stage::Library)
    }
}

fn stage(flag: &str) -> Option<Stage> {
    Some(match flag {
        "-parse" => Stage::Parse,
        "-dump-parse" => Stage::DumpParse,
        "-typecheck" => Stage::Typecheck,
        "-dump-ast" => Stage::DumpAst,
        "-emit-silgen" => Stage::RawSil,
        "-emit-module" => Stage::Module,
        "-emit-sib" => Stage::Sib,
        "-cross-module-opt" => Stage::Merge,
        "-dump-module-summary" => Stage::DumpSummary,
        "-emit-library" => Stage::Library,
        "-emit-sil" => Stage::Sil,
        "-emit-irgen" => Stage::RawIr,
        "-emit-ir" => Stage::Ir,
        "-emit-assembly" | "-S" => Stage::Assembly,
        "-emit-object" | "-c" => Stage::Object,
        "-emit-executable" => Stage::Executable,
        _ => return None,
    })
}

fn check_target(triple: &str) -> Outcome<()> {
    match triple.split('-').collect::<Vec<_>>()[..] {
        ["x86_64", .., "linux"] | ["x86_64", .., "linux", "gnu"] => Ok(()),
        _ => Err(Failure::new(format!("unsupported target '{triple}': Apus only builds for x86_64 Linux"))),
    }
}

fn language_mode(version: &str) -> Outcome<LanguageMode> {
    match version {
        "4" => Ok(LanguageMode::Swift4),
        "4.2" => Ok(LanguageMode::Swift4_2),
        "5" => Ok(LanguageMode::Swift5),
        "6" => Ok(LanguageMode::Swift6),
        _ => Err(Failure::new(format!("invalid value '{version}' in '-swift-version': it takes 4, 4.2, 5 or 6"))),
    }
}

/// The feature that has the same effect.
fn default_isolation(name: &str) -> Outcome<Option<ustr::Ustr>> {
    match name {
        "MainActor" => Ok(Some("MainActorByDefault".into())),
        "nonisolated" => Ok(None),
        _ => Err(Failure::new(format!(
            "invalid value '{name}' in '-default-isolation': it takes MainActor or nonisolated"
        ))),
    }
}

fn is_module_name(name: &str) -> bool {
    let is_identifier =
        name.starts_with(|first: char| !first.is_numeric()) && name.chars().all(|it| it == '_' || it.is_alphanumeric());
    is_identifier && name != "Swift"
}
