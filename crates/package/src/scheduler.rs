//! Runs commands in parallel, each after those that make its inputs, and only if something that it reads has changed.
//!
//! Beside each output is a *stamp*: a hash of the command, of its inputs' contents, and of the size and time of
//! the output and of the other files that the command turned out to read.
//! It is written last, so an interrupted command is simply run again.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};

use crate::arguments::Verbosity;
use crate::failure::{Failure, Outcome, fail};
use crate::stamp::Stamp;
use crate::workspace::{self, Workspace};

pub(crate) struct Task {
    description: String,
    program: PathBuf,
    arguments: Vec<OsString>,
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    /// Where the command lists what it read, as a rule for Make.
    dependency_file: Option<PathBuf>,
}

/// The hashes of files, each read once in a build: no task starts before its inputs are final.
#[derive(Default)]
pub(crate) struct Contents(Mutex<HashMap<PathBuf, blake3::Hash>>);

impl Contents {
    fn hash(&self, file: &Path) -> Outcome<blake3::Hash> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&hash) = known().get(file) {
            return Ok(hash);
        }
        let hash = blake3::hash(&std::fs::read(file).map_err(Failure::cannot("read", file))?);
        known().insert(file.to_owned(), hash);
        Ok(hash)
    }
}

impl Task {
    /// A command that is given `-o output`.
    pub(crate) fn new(description: String, program: &Path, output: PathBuf) -> Task {
        Task {
            description,
            program: program.to_owned(),
            arguments: vec!["-o".into(), output.clone().into()],
            inputs: Vec::new(),
            outputs: vec![output],
            dependency_file: None,
        }
    }

    /// A file that is an argument.
    pub(crate) fn input(&mut self, file: &Path) -> &mut Task {
        self.inputs.push(file.to_owned());
        self.flags([file])
    }

    /// A further file that the command writes, named by `flag`.
    pub(crate) fn output(&mut self, flag: &str, file: &Path) -> &mut Task {
        self.outputs.push(file.to_owned());
        self.flags([flag]).flags([file])
    }

    /// Has the Swift compiler list the system's headers, and whatever else it finds by itself.
    pub(crate) fn lists_dependencies(&mut self) -> &mut Task {
        let file = self.beside_output("d");
        self.flags(["-emit-dependencies-path"]).flags([&file]);
        self.dependency_file = Some(file);
        self
    }

    /// A hidden file that is named after the first output.
    fn beside_output(&self, extension: &str) -> PathBuf {
        let first = &self.outputs[0];
        first.with_file_name(format!(".{}.{extension}", first.file_name().unwrap_or_default().display()))
    }

    fn discovered_inputs(&self) -> Vec<PathBuf> {
        let rule =
            self.dependency_file.as_ref().and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
        // No path has a NUL, so that can stand for an escaped space while the rule is split.
        let rule = rule.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
        let known: HashSet<&PathBuf> = self.inputs.iter().collect();
        let files = rule.trim_end().split(' ').skip(1).map(|word| PathBuf::from(word.replace('\0', " ")));
        files.filter(|file| !known.contains(file)).collect()
    }

    /// Files that the command may find by itself.
    pub(crate) fn reads(&mut self, files: &[PathBuf]) -> &mut Task {
        self.inputs.extend_from_slice(files);
        self
    }

    pub(crate) fn flags(&mut self, flags: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Task {
        self.arguments.extend(flags.into_iter().map(|flag| flag.as_ref().to_owned()));
        self
    }

    /// Those after `-o OUTPUT`.
    pub(crate) fn into_arguments(mut self) -> Vec<OsString> {
        self.arguments.split_off(2)
    }

    fn fingerprint(&self, contents: &Contents) -> Outcome<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{:?}", (&self.program, Stamp::of(&self.program), &self.arguments)).as_bytes());
        for input in &self.inputs {
            hasher.update(input.as_os_str().as_encoded_bytes()).update(contents.hash(input)?.as_bytes());
        }
        Ok(hasher.finalize())
    }

    /// Calls `announce` if the command has to run. What it prints is passed on in one piece.
    pub(crate) fn run_if_stale(&self, contents: &Contents, announce: &dyn Fn(&Task)) -> Outcome<()> {
        let fingerprint = self.fingerprint(contents)?;
        let stamp = || {
            let files = self.outputs.iter().cloned().chain(self.discovered_inputs());
            let stamps: Vec<_> = files.map(|file| Stamp::of(&file)).collect();
            blake3::hash(format!("{fingerprint} {stamps:?}").as_bytes()).to_string()
        };
        let stamp_path = self.beside_output("stamp");
        if std::fs::read_to_string(&stamp_path).is_ok_and(|recorded| recorded == stamp()) {
            return Ok(());
        }
        announce(self);
        self.outputs.iter().try_for_each(|output| workspace::create_parent(output).map(drop))?;
        let finished = Command::new(&self.program).args(&self.arguments).stdin(Stdio::null()).output();
        let finished = finished.map_err(Failure::cannot("run", &self.program))?;
        _ = std::io::stderr().write_all(&[finished.stdout, finished.stderr].concat());
        match finished.status.code() {
            Some(0) => workspace::write(&stamp_path, stamp().as_bytes()),
            Some(_) => fail!("the step '{}' failed", self.description),
            None => fail!("'{}' was stopped ({})", self.program.display(), finished.status),
        }
    }
}

/// After a failure, the tasks that do not depend on it still run, so that one build reports all independent errors.
pub(crate) fn run(workspace: &Workspace, tasks: &[Task], jobs: usize) -> Outcome<()> {
    let makers: HashMap<&Path, usize> = tasks
        .iter()
        .enumerate()
        .flat_map(|(index, task)| task.outputs.iter().map(move |output| (output.as_path(), index)))
        .collect();
    let mut waiting_for = vec![0; tasks.len()];
    let mut dependents = vec![Vec::new(); tasks.len()];
    for (index, task) in tasks.iter().enumerate() {
        for &maker in task.inputs.iter().filter_map(|input| makers.get(input.as_path())) {
            waiting_for[index] += 1;
            dependents[maker].push(index);
        }
    }
    let mut ready: Vec<usize> = (0..tasks.len()).rev().filter(|&index| waiting_for[index] == 0).collect();
    let (started, contents) = (AtomicUsize::new(0), Contents::default());
    let run_task = |task: &Task| {
        let number = started.fetch_add(1, Ordering::Relaxed) + 1;
        task.run_if_stale(&contents, &|task| match workspace.verbosity {
            Verbosity::Commands => {
                eprintln!("{} {}", task.program.display(), task.arguments.join(OsStr::new(" ")).display())
            }
            _ => workspace.report(format_args!("[{number}/{}] {}", tasks.len(), task.description)),
        })
    };
    let (sender, finished) = mpsc::channel();
    std::thread::scope(|scope| {
        let (mut running, mut outcome) = (0, Ok(()));
        loop {
            while running < jobs
                && let Some(index) = ready.pop()
            {
                let (sender, run_task) = (sender.clone(), &run_task);
                scope.spawn(move || sender.send((index, run_task(&tasks[index]))).is_ok());
                running += 1;
            }
            let Some((index, result)) = (running > 0).then(|| finished.recv().ok()).flatten() else { return outcome };
            running -= 1;
            for &dependent in dependents[index].iter().filter(|_| result.is_ok()) {
                waiting_for[dependent] -= 1;
                ready.extend((waiting_for[dependent] == 0).then_some(dependent));
            }
            outcome = outcome.and(result);
        }
    })
}
