//! Linking, by the system's C compiler and LLD.

use std::path::Path;
use std::process::Command;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::modules::StoredModule;
use crate::options::{Options, Stage};

static RUNTIME: &[u8] = include_bytes!(env!("APUS_RUNTIME_ARCHIVE"));

/// `objects` is empty when the command line gives only objects.
pub fn link(objects: &[Vec<u8>], imported: &[&StoredModule], options: &Options) -> Outcome<()> {
    let whole =
        |path: &Path| path.metadata().is_ok_and(|found| found.len() == RUNTIME.len() as u64).then(|| path.to_owned());
    let runtime = files::cached(concat!("runtime-", env!("APUS_RUNTIME_STAMP"), ".a"), whole, || Ok(RUNTIME.to_vec()))?;
    let mut cc = Command::new("cc");
    cc.args([
        "-fuse-ld=lld",
        concat!("-B", env!("LLVM_SYS_221_PREFIX"), "/bin"),
        "-Wl,--gc-sections",
        "-Wl,--as-needed",
    ]);
    match options.stage {
        Stage::Library => cc.arg("-shared"),
        _ => cc.arg("-no-pie").args(options.static_executable.then_some("-static")),
    };

    let folder = files::scratch_folder()?;
    let objects =
        objects.iter().map(Vec::as_slice).chain(imported.iter().filter_map(|module| module.about.object.as_deref()));
    for (number, object) in objects.enumerate() {
        let path = folder.path().join(format!("{number}.o"));
        std::fs::write(&path, object).map_err(Failure::cannot("write", &path))?;
        cc.arg(path);
    }
    let libraries = imported.iter().flat_map(|module| &module.about.libraries);
    cc.args(&options.link_args).args(libraries.map(|library| format!("-l{library}"))).arg(runtime).arg("-lm");

    files::produce(&options.output_path(), |draft| {
        let status = cc
            .arg("-o")
            .arg(draft)
            .status()
            .map_err(Failure::cannot("run the C compiler, which links,", Path::new("cc")))?;
        status.success().then_some(()).ok_or_else(|| Failure::new(format!("linking failed ({status})")))
    })
}
