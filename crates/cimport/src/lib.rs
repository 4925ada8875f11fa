//! C headers as Swift modules.
//!
//! libclang reads the headers, and each declaration is written out as Swift source with the same layout or calling
//! convention, which the compiler then treats like any other module. What has no symbol to call, a `static inline`
//! function or a variable, is reached through a few lines of C *glue* that are linked into the program.

mod enums;
mod functions;
mod glibc;
mod macros;
mod module_map;
mod records;
mod renames;
mod translate;
mod types;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use glibc::{GLIBC, glibc};
pub use module_map::find_modules;

/// Headers to be imported under one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    pub name: String,
    /// C source that includes the headers.
    pub source: String,
    /// The libraries to link, as `-l` names them.
    pub libraries: Vec<String>,
    /// Swift source that belongs to the module.
    pub overlay: String,
    /// The C names that the overlay declares in its own way.
    pub replaced: Vec<&'static str>,
}

#[derive(Debug)]
pub struct Translation {
    pub swift: String,
    /// C source to pass to [`compile_glue`], if the module needs any.
    pub glue: Option<String>,
    /// Every header that was read. The translation holds while none of them changes.
    pub headers: Vec<PathBuf>,
}

/// Tells whether a module that is already imported declares a C name, given whether it is from a system header.
pub type Provided<'a> = &'a dyn Fn(&str, bool) -> bool;

#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Module {
    /// The module of `-import-objc-header`, which every file sees.
    pub fn bridging_header(path: &Path) -> Module {
        Module { name: "__ObjC".to_owned(), source: include(path), ..Module::default() }
    }

    /// Whether the translation of `other` read one of this module's headers that is not its own too.
    pub fn shares_headers(&self, other: &Module, translation: &Translation) -> bool {
        let has = |module: &Module, header: &Path| module.source.contains(&include(header));
        translation.headers.iter().any(|header| has(self, header) && !has(other, header))
    }

    /// `arguments` are those of a C compiler, such as `-I` and `-D`. The result uses declarations of [`glibc`].
    pub fn translate(&self, arguments: &[String], provided: Provided) -> Result<Translation, Error> {
        translate::translate(self, arguments, provided)
    }
}

fn include(header: &Path) -> String {
    format!(
        "#include \"{}\"\n",
        header.canonicalize().or_else(|_| std::path::absolute(header)).as_deref().unwrap_or(header).display()
    )
}

/// Compiles a module's glue with the system's C compiler, and gives the object file.
pub fn compile_glue(glue: &str, arguments: &[String]) -> Result<Vec<u8>, Error> {
    let failed = |cause: std::io::Error| Error(format!("cannot run the C compiler: {cause}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let (source, object) = (folder.path().join("glue.c"), folder.path().join("glue.o"));
    std::fs::write(&source, glue).map_err(failed)?;
    let mut cc = Command::new("cc");
    // With a section for each function, what the program does not call needs no definition at link time.
    cc.args(["-c", "-O2", "-w", "-fPIC", "-ffunction-sections", "-fdata-sections"]);
    cc.args(["_Nonnull", "_Nullable", "_Null_unspecified"].map(|keyword| format!("-D{keyword}=")));
    let output = cc.args(arguments).arg(&source).arg("-o").arg(&object).output().map_err(failed)?;
    if !output.status.success() {
        return Err(Error(format!("the C compiler rejects the headers:\n{}", String::from_utf8_lossy(&output.stderr))));
    }
    std::fs::read(object).map_err(failed)
}
