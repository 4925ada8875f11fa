//! Where a target's files are.

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::failure::{Failure, Outcome, fail};
use crate::manifest::{Target, TargetKind};
use crate::resolution::Package;

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) folder: PathBuf,
    pub(crate) swift: Vec<PathBuf>,
    /// C, C++ and assembly.
    pub(crate) c: Vec<PathBuf>,
    /// Every other file, since C may include any.
    pub(crate) others: Vec<PathBuf>,
}

/// A path from a manifest, which must stay inside the package.
pub(crate) fn inside(package: &Package, base: &Path, relative: &str) -> Outcome<PathBuf> {
    let mut path = base.to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            _ => path.push(component),
        }
    }
    // The user's own packages may link to files elsewhere; a fetched one may not.
    let real = |path: &Path| path.canonicalize().ok().filter(|_| package.pin.is_some());
    let escapes_by_link =
        real(&path).zip(real(&package.folder)).is_some_and(|(path, folder)| !path.starts_with(folder));
    if !path.starts_with(&package.folder) || escapes_by_link {
        fail!("the path '{relative}' is outside the package '{}'", package.manifest.name);
    }
    Ok(path)
}

pub(crate) fn is_cxx(source: &Path) -> bool {
    source.extension().is_some_and(|extension| ["cpp", "cc", "cxx", "C"].iter().any(|cxx| extension == *cxx))
}

/// The files at or under a path, sorted, without hidden ones and those that `skips` rejects.
pub(crate) fn files_under(package: &Package, path: &Path, skips: impl Fn(&Path) -> bool) -> Outcome<Vec<PathBuf>> {
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| !is_hidden(entry) && !skips(entry.path())) {
        // A link that leads nowhere, or round in a circle, is no file.
        if entry.as_ref().is_err_and(|failure| failure.depth() > 0 && failure.path().is_some_and(Path::is_symlink)) {
            continue;
        }
        let entry = entry.map_err(Failure::cannot("read", path))?;
        if entry.path_is_symlink() {
            inside(package, &package.folder, &entry.path().to_string_lossy())?;
        }
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

fn folder(package: &Package, target: &Target) -> Outcome<PathBuf> {
    let is_test = |target: &Target| target.kind == TargetKind::Test;
    let parents: &[&str] = if is_test(target) {
        &["Tests", "Sources", "Source", "src", "srcs"]
    } else {
        &["Sources", "Source", "src", "srcs"]
    };
    let is_alone = package.manifest.targets.iter().filter(|other| is_test(other) == is_test(target)).count() == 1;
    let named = parents.iter().map(|parent| format!("{parent}/{}", target.name));
    let candidates: Vec<String> = match &target.path {
        Some(path) => vec![path.clone()],
        None => named.chain(is_alone.then(|| parents[0].to_owned())).collect(),
    };
    for candidate in &candidates {
        let folder = inside(package, &package.folder, candidate)?;
        if folder.is_dir() {
            return Ok(folder);
        }
    }
    fail!(
        "the sources of the target '{}' should be in '{}'",
        target.name,
        package.folder.join(&candidates[0]).display()
    )
}

impl Layout {
    pub(crate) fn of(package: &Package, target: &Target) -> Outcome<Layout> {
        let folder = folder(package, target)?;
        let resolve = |relative: &String| inside(package, &folder, relative);
        let resources = target.resources.iter().map(|resource| &resource.path);
        // Excluding what is outside the package excludes nothing.
        let excluded: Vec<PathBuf> =
            target.exclude.iter().chain(resources).filter_map(|path| resolve(path).ok()).collect();
        let chosen =
            target.sources.as_ref().map(|paths| paths.iter().map(resolve).collect::<Outcome<Vec<_>>>()).transpose()?;
        let skips = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_manifest = path.parent() == Some(&package.folder)
                && (name == "Package.swift" || name.starts_with("Package@swift-"));
            let is_bundle =
                [".docc", ".playground", ".xcodeproj", ".xcworkspace"].iter().any(|suffix| name.ends_with(suffix));
            is_manifest || is_bundle || excluded.iter().any(|excluded| path == excluded)
        };
        let mut files = files_under(package, &folder, skips)?;
        for outside in chosen.iter().flatten().filter(|path| !path.starts_with(&folder)) {
            files.extend(files_under(package, outside, skips)?);
        }
        let mut layout = Layout::default();
        for file in files {
            let is_chosen = chosen.as_ref().is_none_or(|chosen| chosen.iter().any(|path| file.starts_with(path)));
            match file.extension().and_then(|extension| extension.to_str()).filter(|_| is_chosen) {
                Some("swift") => layout.swift.push(file),
                Some("c" | "s" | "S") => layout.c.push(file),
                Some(_) if is_cxx(&file) => layout.c.push(file),
                _ => layout.others.push(file),
            }
        }
        if !layout.swift.is_empty() && !layout.c.is_empty() {
            fail!("the target '{}' mixes Swift and C sources; give each language a target of its own", target.name);
        }
        let has_headers = layout.others.iter().any(|file| file.extension().is_some_and(|extension| extension == "h"));
        if layout.swift.is_empty() && layout.c.is_empty() && !has_headers && target.kind != TargetKind::System {
            fail!("the target '{}' has no source files in '{}'", target.name, folder.display());
        }
        Ok(Layout { folder, ..layout })
    }

    pub(crate) fn has_main_file(&self) -> bool {
        self.swift.iter().chain(&self.c).any(|source| source.file_stem().is_some_and(|stem| stem == "main"))
    }
}
