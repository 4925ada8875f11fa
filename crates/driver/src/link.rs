//! Linking, by the system's C compiler and LLD.

use std::path::Path;
use std::process::Command;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::options::Options;

static RUNTIME: &[u8] = include_bytes!(env!("APUS_RUNTIME_ARCHIVE"));

/// `object` is absent when the command line gives only objects.
pub fn link(object: Option<&[u8]>, options: &Options) -> Outcome<()> {
    let runtime = files::cached(concat!("runtime-", env!("APUS_RUNTIME_STAMP"), ".a"), || Ok(RUNTIME.to_vec()))?;
    let mut cc = Command::new("cc");
    cc.args([
        "-fuse-ld=lld",
        concat!("-B", env!("LLVM_SYS_221_PREFIX"), "/bin"),
        "-no-pie",
        "-Wl,--gc-sections",
        "-Wl,--as-needed",
    ]);
    cc.args(options.static_executable.then_some("-static"));

    let folder = files::scratch_folder()?;
    if let Some(object) = object {
        let path = folder.path().join("program.o");
        std::fs::write(&path, object).map_err(Failure::cannot("write", &path))?;
        cc.arg(path);
    }
    cc.args(&options.link_args).arg(runtime).arg("-lm");

    files::produce(&options.output_path(), |draft| {
        let status = cc
            .arg("-o")
            .arg(draft)
            .status()
            .map_err(Failure::cannot("run the C compiler, which links,", Path::new("cc")))?;
        status.success().then_some(()).ok_or_else(|| Failure::new(format!("linking failed ({status})")))
    })
}
