//! A root package's folders. Everything that Apus makes is under `.build/apus`, apart from the links `.build/debug`
//! and `.build/release`, which SwiftPM also only treats as links.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::arguments::{Arguments, Configuration, Verbosity};
use crate::failure::{Failure, Outcome, fail};

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    /// `.build`
    build: PathBuf,
    pub(crate) compiler: PathBuf,
    pub(crate) verbosity: Verbosity,
    /// Held while the workspace is open, so that two builds take turns.
    _lock: File,
}

impl Workspace {
    /// Opens the package in or above the folder that the command line gives.
    pub(crate) fn open(arguments: &Arguments) -> Outcome<Workspace> {
        let start = arguments.package_path.as_deref().unwrap_or(Path::new("."));
        let start = start.canonicalize().map_err(Failure::cannot("open", start))?;
        let Some(root) = start.ancestors().find(|folder| folder.join("Package.swift").is_file()) else {
            fail!("there is no Package.swift in '{}' or above it; 'apus package init' makes one", start.display());
        };
        let build = arguments.scratch_path.clone().unwrap_or_else(|| root.join(".build"));
        let build = std::path::absolute(&build).map_err(Failure::cannot("use", &build))?;
        let compiler =
            std::env::current_exe().map_err(Failure::cannot("find", Path::new("apusc")))?.with_file_name("apusc");
        let lock = lock(&build.join("apus/lock"))?;
        Ok(Workspace { root: root.to_owned(), build, compiler, verbosity: arguments.verbosity, _lock: lock })
    }

    /// One of Apus's own folders, which may not exist yet.
    pub(crate) fn folder(&self, name: &str) -> PathBuf {
        self.build.join("apus").join(name)
    }

    pub(crate) fn products(&self, configuration: Configuration) -> PathBuf {
        self.folder(configuration.name())
    }

    /// Points `.build/debug` or `.build/release` at the products.
    pub(crate) fn link_products(&self, configuration: Configuration) -> Outcome<()> {
        let (link, target) = (self.build.join(configuration.name()), Path::new("apus").join(configuration.name()));
        if fs::read_link(&link).is_ok_and(|current| current == target) {
            return Ok(());
        }
        if link.is_dir() && !link.is_symlink() {
            eprintln!(
                "warning: '{}' is not a link, so the products are only in '{}'",
                link.display(),
                self.products(configuration).display()
            );
            return Ok(());
        }
        let draft = self.folder("link");
        _ = fs::remove_file(&draft);
        std::os::unix::fs::symlink(target, &draft)
            .and_then(|()| fs::rename(draft, &link))
            .map_err(Failure::cannot("create", &link))
    }

    pub(crate) fn remove(&self, folders: &[&str]) -> Outcome<()> {
        for name in folders {
            let (link, folder) = (self.build.join(name), self.folder(name));
            if fs::read_link(&link).is_ok_and(|target| target.starts_with("apus")) {
                fs::remove_file(&link).map_err(Failure::cannot("remove", &link))?;
            }
            if folder.exists() {
                // Moved aside first, so that an interruption leaves no half of a checkout under its name.
                let aside = draft_folder(&folder)?;
                fs::rename(&folder, aside.path().join("removed")).map_err(Failure::cannot("remove", &folder))?;
                aside.close().map_err(Failure::cannot("remove", &folder))?;
            }
        }
        Ok(())
    }

    pub(crate) fn report(&self, progress: std::fmt::Arguments) {
        if self.verbosity != Verbosity::Quiet {
            eprintln!("{progress}");
        }
    }
}

fn lock(path: &Path) -> Outcome<File> {
    create_parent(path)?;
    let file = File::create(path).map_err(Failure::cannot("create", path))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        eprintln!("Another build of this package is running; waiting for it to finish");
    }
    file.lock().map_err(Failure::cannot("lock", path))?;
    Ok(file)
}

pub(crate) fn create_parent(path: &Path) -> Outcome<&Path> {
    let parent = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(parent).map_err(Failure::cannot("create", parent))?;
    Ok(parent)
}

/// A temporary folder from which something can be renamed to `path`.
pub(crate) fn draft_folder(path: &Path) -> Outcome<tempfile::TempDir> {
    tempfile::Builder::new().prefix(".draft-").tempdir_in(create_parent(path)?).map_err(Failure::cannot("create", path))
}

/// Replaces a file as a whole, unless it has these contents already.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Outcome<()> {
    if fs::read(path).is_ok_and(|current| current == contents) {
        return Ok(());
    }
    let folder = draft_folder(path)?;
    let draft = folder.path().join("file");
    fs::write(&draft, contents).and_then(|()| fs::rename(draft, path)).map_err(Failure::cannot("write", path))
}

/// Writes to standard output. A reader that has gone away is no failure.
pub(crate) fn print(text: &str) -> Outcome<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => fail!("cannot write the output: {cause}"),
        _ => Ok(()),
    }
}
