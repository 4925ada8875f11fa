//! Dependencies under source control: one bare clone for each, and a checkout for each revision that never changes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use semver::Version;

use crate::failure::{Failure, Outcome, fail};
use crate::manifest::identity;
use crate::workspace::{Workspace, draft_folder};

pub(crate) struct Repository<'w> {
    workspace: &'w Workspace,
    url: String,
    /// Safe in a file's name.
    name: String,
    clone: PathBuf,
    /// Whether the clone was brought up to date during this run.
    is_fresh: Cell<bool>,
}

fn git<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a OsStr>) -> Outcome<String> {
    let mut command = Command::new("git");
    // These would redirect git to the repository of a hook that runs Apus.
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
        command.env_remove(inherited);
    }
    command.args(["-c", "protocol.ext.allow=never"]).args(arguments).current_dir(folder).stdin(Stdio::null());
    let output = command.output().map_err(Failure::cannot("run", Path::new("git")))?;
    if !output.status.success() {
        fail!("{}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn words<'a>(words: &'a [&'a str]) -> impl Iterator<Item = &'a OsStr> {
    words.iter().map(OsStr::new)
}

/// `1.2.3`, `v1.2.3` or `1.2`.
fn tag_version(tag: &str) -> Option<Version> {
    let text = tag.strip_prefix('v').unwrap_or(tag);
    text.parse().or_else(|_| format!("{text}.0").parse()).ok()
}

impl<'w> Repository<'w> {
    pub(crate) fn new(workspace: &'w Workspace, url: &str) -> Outcome<Self> {
        if url.starts_with('-') {
            fail!("'{url}' is not the location of a repository");
        }
        let name = identity(url).replace(|character: char| !character.is_alphanumeric() && character != '-', "_");
        let clone = workspace.folder("repositories").join(format!("{name}-{:.12}", blake3::hash(url.as_bytes())));
        Ok(Repository { workspace, url: url.to_owned(), name, clone, is_fresh: Cell::new(false) })
    }

    fn refresh(&self) -> Outcome<()> {
        if self.is_fresh.replace(true) {
            return Ok(());
        }
        self.workspace.report(format_args!("Fetching {}", self.url));
        let failed = |cause: Failure| Failure(format!("cannot fetch '{}': {cause}", self.url));
        if self.clone.exists() {
            return git(&self.clone, words(&["fetch", "--quiet", "--prune", "--force", "origin"]))
                .map(drop)
                .map_err(failed);
        }
        let draft = draft_folder(&self.clone)?;
        git(draft.path(), words(&["clone", "--quiet", "--mirror", "--", &self.url, "clone"])).map_err(failed)?;
        std::fs::rename(draft.path().join("clone"), &self.clone).map_err(Failure::cannot("create", &self.clone))
    }

    /// The tag of each version.
    pub(crate) fn versions(&self) -> Outcome<BTreeMap<Version, String>> {
        self.refresh()?;
        let tags = git(&self.clone, words(&["tag", "--list"]))?;
        Ok(tags.lines().filter_map(|tag| Some((tag_version(tag)?, format!("refs/tags/{tag}")))).collect())
    }

    fn known_commit(&self, name: &str) -> Option<String> {
        git(
            &self.clone,
            words(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]),
        )
        .ok()
    }

    /// What a branch, a tag or an abbreviated revision is now.
    pub(crate) fn commit(&self, name: &str) -> Outcome<String> {
        self.refresh()?;
        self.known_commit(name)
            .ok_or_else(|| Failure(format!("'{}' has no branch, tag or revision '{name}'", self.url)))
    }

    /// The folder of a commit's files. The network is only used if that commit was never fetched.
    pub(crate) fn checkout(&self, commit: &str) -> Outcome<PathBuf> {
        if commit.len() < 40 || !commit.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            fail!("'{commit}' is not a full revision of '{}'", self.url);
        }
        let folder = self.workspace.folder("checkouts").join(format!("{}-{}", self.name, &commit[..12]));
        if folder.exists() {
            return Ok(folder);
        }
        if self.known_commit(commit).is_none() {
            self.commit(commit)?;
        }
        let draft = draft_folder(&folder)?;
        let files = draft.path().join("files");
        git(
            draft.path(),
            words(&["clone", "--quiet", "--no-checkout", "--"]).chain([self.clone.as_os_str(), files.as_os_str()]),
        )?;
        git(&files, words(&["checkout", "--quiet", "--detach", commit]))?;
        if files.join(".gitmodules").exists() {
            git(&files, words(&["remote", "set-url", "origin", &self.url]))?;
            git(&files, words(&["submodule", "--quiet", "update", "--init", "--recursive"]))?;
        }
        std::fs::rename(files, &folder).map_err(Failure::cannot("create", &folder))?;
        Ok(folder)
    }
}
