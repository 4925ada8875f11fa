//! Linking, by the system's C compiler and LLD.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::failure::{Failure, Outcome};
use crate::modules::StoredModule;
use crate::options::{Options, Stage};
use crate::timing::timed;
use crate::{cache, files};

/// A static library that is embedded in the compiler.
struct Archive {
    file: &'static str,
    bytes: &'static [u8],
}

macro_rules! archive {
    ($name:literal, $bytes:literal, $stamp:literal) => {
        Archive { file: concat!($name, "-", env!($stamp), ".a"), bytes: include_bytes!(env!($bytes)) }
    };
}

static RUNTIME: Archive = archive!("runtime", "APUS_RUNTIME_ARCHIVE", "APUS_RUNTIME_STAMP");
static STATISTICS: Archive = archive!("statistics", "APUS_STATISTICS_ARCHIVE", "APUS_STATISTICS_STAMP");
static REGEX: Archive = archive!("regex", "APUS_REGEX_ARCHIVE", "APUS_REGEX_STAMP");

impl Archive {
    fn path(&self) -> Outcome<PathBuf> {
        let is_whole = |path: &Path| files::map(path).is_ok_and(|found| *found == *self.bytes);
        cache::get(self.file, |path| is_whole(path).then(|| path.to_owned()), || Ok(self.bytes.to_vec()))
    }
}

/// The archives of the runtime, in link order. The regular expression engine is large, and only read when it may be used.
fn runtime_archives(objects: &[Vec<u8>], options: &Options) -> Outcome<Vec<PathBuf>> {
    let has_unseen_code =
        options.link_args.iter().any(|arg| Path::new(arg).extension().is_some_and(|it| it == "o" || it == "a"));
    let uses_regex =
        has_unseen_code || objects.iter().any(|object| memchr::memmem::find(object, b"apus_regex_").is_some());
    let runtime = if options.runtime_stats { &STATISTICS } else { &RUNTIME };
    uses_regex.then_some(&REGEX).into_iter().chain([runtime]).map(Archive::path).collect()
}

/// `package` is the Debian package that has it.
fn llvm_tool(name: &str, package: &str) -> Outcome<PathBuf> {
    let path = std::env::var_os("APUS_LLVM").map_or("/usr/lib/llvm-22".into(), PathBuf::from).join("bin").join(name);
    let missing = format!("cannot find '{}'; install {package}, or set APUS_LLVM to LLVM 22's folder", path.display());
    path.is_file().then_some(path).ok_or(Failure::Message(missing))
}

/// `objects` is empty when the command line gives only objects.
pub fn link(objects: &[Vec<u8>], imported: &[&StoredModule], options: &Options) -> Outcome<()> {
    let runtime = runtime_archives(objects, options)?;
    let folder = files::scratch_folder()?;
    let made =
        objects.iter().map(Vec::as_slice).chain(imported.iter().filter_map(|module| module.about.object.as_deref()));
    let write = |(number, object): (usize, &[u8])| {
        let path = folder.path().join(format!("{number}.o"));
        std::fs::write(&path, object).map_err(Failure::cannot("write", &path)).map(|()| path)
    };
    let made: Vec<PathBuf> = made.enumerate().map(write).collect::<Outcome<_>>()?;
    if options.stage == Stage::Library && options.static_library {
        return archive(made.iter().chain(&runtime).map(PathBuf::as_path).chain(options.objects()), options);
    }
    let mut cc = Command::new("cc");
    cc.arg("-B").arg(llvm_tool("ld.lld", "lld-22")?.with_file_name(""));
    cc.args(["-fuse-ld=lld", "-Wl,--gc-sections", "-Wl,--as-needed"]);
    match options.stage {
        Stage::Library => cc.args(["-shared", "-Wl,--exclude-libs,ALL"]),
        _ => cc.arg("-no-pie").args(options.static_executable.then_some("-static")),
    };

    cc.args(made);
    let libraries = imported.iter().flat_map(|module| &module.about.libraries);
    cc.args(&options.link_args).args(libraries.map(|library| format!("-l{library}"))).args(runtime).arg("-lm");

    files::produce(&options.output_path(), |draft| {
        let status = timed("linking", || cc.arg("-o").arg(draft).status())
            .map_err(Failure::cannot("run the C compiler, which links,", Path::new("cc")))?;
        status.success().then_some(()).ok_or_else(|| Failure::new(format!("linking failed ({status})")))
    })
}

/// A static library of objects, and of the members of other archives.
fn archive<'a>(inputs: impl Iterator<Item = &'a Path>, options: &Options) -> Outcome<()> {
    let archiver = &llvm_tool("llvm-ar", "llvm-22")?;
    files::produce(&options.output_path(), |draft| {
        let inputs = inputs.map(|input| Path::new(".").join(input));
        let status = Command::new(archiver)
            .arg("qcsLD")
            .arg(draft)
            .args(inputs)
            .status()
            .map_err(Failure::cannot("run", archiver))?;
        status.success().then_some(()).ok_or_else(|| Failure::new(format!("archiving failed ({status})")))
    })
}
