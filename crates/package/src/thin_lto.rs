//! The commands that take a program's modules, through the merge of their summaries, to objects.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::scheduler::Task;

/// A Swift module as the front end leaves it.
#[derive(Clone)]
pub(crate) struct Unit {
    pub(crate) name: String,
    pub(crate) sil: PathBuf,
    pub(crate) summary: PathBuf,
    /// For generating its code.
    pub(crate) flags: Vec<OsString>,
}

/// Adds the commands, and gives the objects. What is live differs between products, so each has its own `folder`.
pub(crate) fn add_tasks(
    compiler: &Path,
    product: &str,
    folder: &Path,
    units: &[&Unit],
    tasks: &mut Vec<Task>,
) -> Vec<PathBuf> {
    let merged = folder.join("merged.summary");
    let mut merge = Task::new(format!("Merging the summaries of {product}"), compiler, merged.clone());
    merge.flags(["-cross-module-opt"]);
    units.iter().for_each(|unit| _ = merge.input(&unit.summary));
    tasks.push(merge);
    // Any module may import the bodies of any other.
    let all_sil: Vec<PathBuf> = units.iter().map(|unit| unit.sil.clone()).collect();
    let mut objects = Vec::new();
    for unit in units {
        let object = folder.join(format!("{}.o", unit.name));
        let mut task = Task::new(format!("Optimizing {}", unit.name), compiler, object.clone());
        task.flags(["-c"])
            .input(&unit.sil)
            .flags(["-module-summary-path"])
            .input(&merged)
            .reads(&all_sil)
            .flags(&unit.flags);
        tasks.push(task);
        objects.push(object);
    }
    objects
}
