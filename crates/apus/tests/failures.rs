//! A build that cannot finish says why and loses nothing, and the cache looks after itself.

mod project;

use project::Project;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A program, and a cache of its own.
impl Project {
    fn with_program() -> Project {
        Project::new(&[("main.swift", "print(6 * 7)")])
    }

    fn compiler(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_apusc"));
        command.arg("main.swift").current_dir(&self.0);
        command
    }

    #[track_caller]
    fn build_with_own_cache(&self, limit: &str) {
        let built = self.compiler().env("APUS_CACHE", self.path("cache")).env("APUS_CACHE_MB", limit).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        assert_eq!(self.succeed("main", &[]), "42\n");
    }
}

#[track_caller]
fn message(output: std::io::Result<Output>) -> String {
    let output = output.unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_damaged_cache_heals_and_a_full_one_drops_only_its_own_oldest_entries() {
    let project = Project::with_program();
    project.build_with_own_cache("100");
    for entry in entries(&project.path("cache")) {
        let mut bytes = fs::read(&entry).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle..].fill(7);
        fs::write(entry, bytes).unwrap();
    }
    let (old, unrelated) = (project.path(&format!("cache/Old-{:064}.swiftmodule", 0)), project.path("cache/libmine.a"));
    for path in [&old, &unrelated] {
        let file = fs::File::create(path).unwrap();
        file.set_len(200 << 20).unwrap();
        file.set_times(fs::FileTimes::new().set_accessed(std::time::UNIX_EPOCH).set_modified(std::time::UNIX_EPOCH))
            .unwrap();
    }
    project.build_with_own_cache("100");
    assert!(!old.exists() && unrelated.exists());

    let modules = || entries(&project.path("cache")).into_iter().filter(|it| it.extension().unwrap() == "swiftmodule");
    assert_ne!(modules().count(), 0);
    entries(&project.path("cache"))
        .iter()
        .filter(|it| it.extension().unwrap() == "a")
        .for_each(|it| fs::remove_file(it).unwrap());
    project.build_with_own_cache("0");
    assert_eq!(modules().count(), 0);
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let project = Project::with_program();
    let error = message(project.compiler().env("APUS_CACHE", project.path("main.swift/cache")).output());
    assert!(error.contains("set APUS_CACHE to a folder you can write"), "{error}");
}

#[test]
fn a_missing_linker_is_named_and_the_old_output_stays() {
    let project = Project::with_program();
    fs::write(project.path("main"), "old").unwrap();
    let error = message(project.compiler().env("PATH", project.path("nowhere")).output());
    assert!(error.contains("the C compiler, which links, 'cc'"), "{error}");
    let error = message(project.compiler().env("APUS_LLVM", project.path("nowhere")).output());
    assert!(error.contains("ld.lld") && error.contains("install lld-22"), "{error}");
    assert_eq!(fs::read(project.path("main")).unwrap(), b"old");
    assert_eq!(entries(project.0.path()).len(), 2);
}

#[test]
fn a_full_disk_is_named() {
    let error = message(Project::with_program().compiler().args(["-c", "-o", "/dev/full"]).output());
    assert!(error.contains("cannot write '/dev/full': No space left on device"), "{error}");
}

#[test]
fn kept_objects_change_no_byte_and_damaged_ones_are_made_again() {
    let project = Project::with_program();
    let build = |factor: u32| {
        let source = format!(
            "@inline(never) func scaled(_ n: Int) -> Int {{ n * {factor} }}\nprint(scaled(CommandLine.arguments.count))"
        );
        fs::write(project.path("main.swift"), source).unwrap();
        let built = project.compiler().args(["-O", "-build-cache", "kept"]).output().unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        assert_eq!(Command::new(project.path("main")).output().unwrap().stdout, format!("{factor}\n").as_bytes());
        fs::read(project.path("main")).unwrap()
    };
    let kept = || entries(&project.path("kept")).iter().flat_map(|folder| entries(folder)).collect::<Vec<_>>();
    let (first, count) = (build(7), kept().len());
    assert!(build(7) == first && kept().len() == count);
    build(9);
    assert_eq!(kept().len(), count + 1, "only the function that changed is compiled");
    kept().iter().for_each(|object| fs::write(object, "damaged").unwrap());
    assert!(build(7) == first);
}
