//! Compiles a manifest once, and runs it each time, since it may read the environment.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Manifest, select};
use crate::failure::{Failure, Outcome, fail};
use crate::scheduler::{Contents, Task};
use crate::workspace::{Workspace, draft_folder};

pub(crate) fn evaluate(workspace: &Workspace, folder: &Path) -> Outcome<Manifest> {
    let (path, tools_version) = select(folder)?;
    if let Some(objection) = tools_version.objection() {
        fail!("'{}' {objection}", path.display());
    }
    let key = blake3::hash(path.as_os_str().as_encoded_bytes());
    let program = workspace.folder("manifests").join(format!("{key:.24}"));
    let mut task = Task::new(format!("Compiling {}", path.display()), &workspace.compiler, program.clone());
    task.input(&path).flags([
        "-module-name",
        "main",
        "-suppress-warnings",
        "-swift-version",
        tools_version.language_mode(),
    ]);
    task.run_if_stale(&Contents::default(), &|_| {})?;

    let draft = draft_folder(&program)?;
    let report = draft.path().join("manifest.json");
    // What a manifest prints must not mix with the output of the command.
    let mut command = Command::new(&program);
    command.arg(&report).arg(folder).current_dir(folder).stdin(Stdio::null()).stdout(std::io::stderr());
    let status = command.status().map_err(Failure::cannot("run", &path))?;
    if !status.success() {
        fail!("the manifest '{}' failed ({status})", path.display());
    }
    let Ok(json) = std::fs::read(report) else { fail!("the manifest '{}' creates no Package", path.display()) };
    let manifest = Manifest { tools_version, ..serde_json::from_slice(&json).map_err(Failure::cannot("use", &path))? };
    validate(&manifest).map_err(Failure::cannot("use", &path))?;
    Ok(manifest)
}

/// Names become the names of files, so they must be plain.
fn validate(manifest: &Manifest) -> Outcome<()> {
    let targets = manifest.targets.iter().map(|target| ("target", &target.name));
    let products = manifest.products.iter().map(|product| ("product", &product.name));
    let mut seen = BTreeSet::new();
    for (kind, name) in targets.chain(products).chain([("package", &manifest.name)]) {
        if name.is_empty()
            || name.starts_with(['-', '.'])
            || name.contains(|character: char| character == '/' || character.is_control())
        {
            fail!("{name:?} cannot be the name of a {kind}");
        }
        if !seen.insert((kind, name)) && kind == "target" {
            fail!("there are two targets named '{name}'");
        }
    }
    for product in &manifest.products {
        if let Some(missing) = product.targets.iter().find(|name| manifest.target(name).is_none()) {
            fail!("the product '{}' names the target '{missing}', which does not exist", product.name);
        }
    }
    Ok(())
}
