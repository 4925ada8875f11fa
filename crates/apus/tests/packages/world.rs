//! A temporary folder of packages and git repositories.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub struct World(TempDir);

impl World {
    pub fn new() -> Self {
        World(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace("$WORLD", self.0.path().to_str().unwrap())).unwrap();
    }

    pub fn scrub(&self, text: &[u8]) -> String {
        String::from_utf8_lossy(text).replace(self.0.path().to_str().unwrap(), "$WORLD")
    }

    pub fn manifest(&self, package: &str, contents: &str) {
        let text = format!(
            "// swift-tools-version:6.1\nimport PackageDescription\nlet package = Package(name: \"{package}\", {contents})"
        );
        self.write(&format!("{package}/Package.swift"), &text);
    }

    pub fn git(&self, repository: &str, arguments: &[&str]) {
        let identity =
            ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"];
        let output =
            Command::new("git").args(identity).args(arguments).current_dir(self.path(repository)).output().unwrap();
        assert!(output.status.success(), "{}", self.scrub(&output.stderr));
    }

    /// Tags a version of a library whose one constant, named after it, is that version.
    pub fn publish(&self, name: &str, version: &str, needs: Option<(&str, &str)>) {
        let (package, product) = needs.map_or_else(Default::default, |(other, requirement)| {
            (format!(".package(url: \"$WORLD/{other}\", {requirement})"), format!("\"{other}\""))
        });
        let products = format!("products: [.library(name: \"{name}\", targets: [\"{name}\"])]");
        self.manifest(
            name,
            &format!(
                "{products}, dependencies: [{package}], targets: [.target(name: \"{name}\", dependencies: [{product}])]"
            ),
        );
        self.write(
            &format!("{name}/Sources/{name}/Version.swift"),
            &format!("public let {} = \"{version}\"", name.to_lowercase()),
        );
        for command in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", version], &["tag", version]] {
            self.git(name, command);
        }
    }

    /// Writes the package `app`, which has one executable.
    pub fn app(&self, packages: &str, products: &str, main: &str) {
        self.manifest(
            "app",
            &format!(
                "dependencies: [{packages}], targets: [.executableTarget(name: \"app\", dependencies: [{products}])]"
            ),
        );
        self.write("app/Sources/app/main.swift", main);
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_apus"));
        command.args(arguments.split(' ')).current_dir(self.path("app"));
        command
    }

    pub fn apus(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.apus(arguments);
        assert!(output.status.success(), "{}", self.scrub(&output.stderr));
        self.scrub(&output.stdout)
    }

    #[track_caller]
    pub fn fail(&self, arguments: &str) -> String {
        let output = self.apus(arguments);
        assert_eq!(output.status.code(), Some(1));
        let text = self.scrub(&output.stderr);
        text[text.find("error: ").expect("a failure is explained")..].to_owned()
    }

    /// The steps that a build runs.
    pub fn steps(&self) -> Vec<String> {
        self.scrub(&self.apus("build").stderr)
            .lines()
            .filter_map(|line| Some(line.split_once("] ")?.1.to_owned()))
            .collect()
    }
}
