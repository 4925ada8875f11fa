//! The text of the program's files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexMap;

/// A path from the current folder, if it lies within that.
pub fn shown_path(path: &str) -> &str {
    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_dir().ok());
    FOLDER.as_ref().and_then(|folder| Path::new(path).strip_prefix(folder).ok()?.to_str()).unwrap_or(path)
}

#[derive(Default)]
pub struct Sources {
    /// The lines of each file that has been asked for. One that cannot be read has none.
    pub files: IndexMap<String, Vec<String>>,
}

impl Sources {
    /// A file's place in `files`.
    pub fn index(&mut self, path: &str) -> usize {
        self.files.get_index_of(path).unwrap_or_else(|| {
            // `#sourceLocation` can name anything, such as a device that never ends.
            let text = Path::new(path).is_file().then(|| std::fs::read_to_string(path).ok()).flatten();
            let lines = text.unwrap_or_default().trim_start_matches('\u{feff}').lines().map(str::to_owned).collect();
            self.files.insert_full(path.to_owned(), lines).0
        })
    }

    pub fn line(&mut self, path: &str, line: u32) -> &str {
        let index = self.index(path);
        self.files[index].get((line as usize).wrapping_sub(1)).map_or("", String::as_str)
    }
}
