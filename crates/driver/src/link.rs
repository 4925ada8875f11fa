//! Linking, by the system's C compiler and LLD.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

pub const RUNTIME_STAMPS: [&str; 3] = [RUNTIME.file, STATISTICS.file, REGEX.file];

/// Those of the Swift code.
pub enum Objects {
    Made(Vec<Vec<u8>>),
    /// The names need no quoting.
    Kept {
        folder: PathBuf,
        names: Vec<String>,
        uses_regex: bool,
    },
}

pub fn uses_regex(object: &[u8]) -> bool {
    memchr::memmem::find(object, b"apus_regex_").is_some()
}

impl Archive {
    fn path(&self) -> Outcome<PathBuf> {
        let is_whole = |path: &Path| files::map(path).is_ok_and(|found| *found == *self.bytes);
        cache::get(self.file, |path| is_whole(path).then(|| path.to_owned()), || Ok(self.bytes.to_vec()))
    }
}

/// The archives of the runtime, in link order. The regular expression engine is large, and only read when it may be used.
fn runtime_archives(objects: &Objects, options: &Options) -> Outcome<Vec<PathBuf>> {
    let has_unseen_code =
        options.link_args.iter().any(|arg| Path::new(arg).extension().is_some_and(|it| it == "o" || it == "a"));
    let uses_regex = has_unseen_code
        || match objects {
            Objects::Made(objects) => objects.iter().any(|object| uses_regex(object)),
            Objects::Kept { uses_regex, .. } => *uses_regex,
        };
    let runtime = if options.runtime_stats { &STATISTICS } else { &RUNTIME };
    uses_regex.then_some(&REGEX).into_iter().chain([runtime]).map(Archive::path).collect()
}

/// `package` is the Debian package that has it.
fn llvm_tool(name: &str, package: &str) -> Outcome<PathBuf> {
    let path = std::env::var_os("APUS_LLVM").map_or("/usr/lib/llvm-22".into(), PathBuf::from).join("bin").join(name);
    let missing = format!("cannot find '{}'; install {package}, or set APUS_LLVM to LLVM 22's folder", path.display());
    path.is_file().then_some(path).ok_or(Failure::Message(missing))
}

pub fn link(make: impl FnOnce() -> Outcome<Objects>, imported: &[&StoredModule], options: &Options) -> Outcome<()> {
    let folder = files::scratch_folder()?;
    let inputs = || gather_inputs(&make()?, imported, folder.path(), options);
    if options.stage == Stage::Library && options.static_library {
        let paths: Vec<PathBuf> = inputs()?.iter().map(|name| folder.path().join(name)).collect();
        return archive(paths.iter().map(PathBuf::as_path).chain(options.objects()), options);
    }
    let mut cc = Command::new("cc");
    cc.arg("-B").arg(llvm_tool("ld.lld", "lld-22")?.with_file_name(""));
    cc.args(["-fuse-ld=lld", "-Wl,--gc-sections", "-Wl,--as-needed"]).arg("-L").arg(folder.path());
    // LLD's threads and its default hash each cost a usual link more than they save.
    cc.arg("-Wl,--threads=1,--build-id=fast");
    match options.stage {
        Stage::Library => cc.args(["-shared", "-Wl,--exclude-libs,ALL"]),
        _ => cc.arg("-no-pie").args(options.static_executable.then_some("-static")),
    };
    let libraries = imported.iter().flat_map(|module| &module.about.libraries);
    cc.args(&options.link_args).args(libraries.map(|library| format!("-l{library}")));
    // Starting the linker takes as long as linking does, so it starts now, and waits for a script that lists its inputs.
    cc.args(["-Wl,/dev/stdin", "-lm"]).stdin(Stdio::piped()).stderr(Stdio::piped());

    files::produce(&options.output_path(), |draft| {
        let cannot_run = || Failure::cannot("run the C compiler, which links,", Path::new("cc"));
        let mut linker = cc.arg("-o").arg(draft).spawn().map_err(cannot_run())?;
        let names = inputs();
        if let Some((script, names)) = linker.stdin.as_mut().zip(names.as_ref().ok()) {
            // A linker that has gone says why.
            _ = script.write_all(format!("INPUT({})", names.join(" ")).as_bytes());
        }
        let finished = timed("linking", || linker.wait_with_output()).map_err(cannot_run())?;
        names?;
        if !finished.status.success() {
            return Err(Failure::Linking(String::from_utf8_lossy(&finished.stderr).into_owned(), finished.status));
        }
        _ = std::io::stderr().write_all(&finished.stderr);
        Ok(())
    })
}

/// Puts the objects and the runtime in a folder, under names that need no quoting and that no other folder has.
fn gather_inputs(
    objects: &Objects,
    imported: &[&StoredModule],
    folder: &Path,
    options: &Options,
) -> Outcome<Vec<String>> {
    let (prefix, mut names) = (folder.file_name().unwrap_or_default().display(), Vec::new());
    let mut count = 0;
    let mut add = |extension: &str, create: &dyn Fn(&Path) -> std::io::Result<()>| {
        count += 1;
        let name = format!("{prefix}-{count}.{extension}");
        let path = folder.join(&name);
        create(&path).map(|()| name).map_err(Failure::cannot("write", &path))
    };
    let link_to = |target: &Path, path: &Path| std::os::unix::fs::symlink(std::path::absolute(target)?, path);
    let made = match objects {
        Objects::Made(objects) => objects.as_slice(),
        Objects::Kept { folder, names: kept, .. } => {
            let link = add("kept", &|path| link_to(folder, path))?;
            names.extend(kept.iter().map(|name| format!("{link}/{name}")));
            &[]
        }
    };
    for object in made.iter().chain(imported.iter().filter_map(|module| module.about.object.as_ref())) {
        names.push(add("o", &|path| std::fs::write(path, object))?);
    }
    for archive in runtime_archives(objects, options)? {
        names.push(add("a", &|path| link_to(&archive, path))?);
    }
    Ok(names)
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
