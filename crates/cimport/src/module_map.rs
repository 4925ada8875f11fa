//! Module maps: which headers and libraries make up a module. Submodules are folded into their parent.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Error, Module, include};

/// The modules of `maps`, then of the `module.modulemap` in each search folder and in each of its subfolders.
pub fn find_modules(maps: &[PathBuf], folders: &[PathBuf]) -> Result<Vec<Module>, Error> {
    let candidates = folders.iter().flat_map(|folder| WalkDir::new(folder).max_depth(1).sort_by_file_name()).flatten();
    let implied = candidates.map(|folder| folder.path().join("module.modulemap")).filter(|path| path.is_file());
    let mut modules = Vec::new();
    for path in maps.iter().cloned().chain(implied) {
        let in_map = |cause: String| Error(format!("cannot read the module map '{}': {cause}", path.display()));
        let text = std::fs::read_to_string(&path).map_err(|cause| in_map(cause.to_string()))?;
        modules.extend(parse(&text, path.parent().unwrap_or(Path::new("."))).map_err(in_map)?);
    }
    Ok(modules)
}

/// Words, single punctuation marks, and strings with their quotes.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let until = |end: &str, from: usize| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
            let is_word = |character: char| character.is_alphanumeric() || character == '_';
            let length = match text.chars().next()? {
                '/' if text.starts_with("//") => until("\n", 2),
                '/' if text.starts_with("/*") => until("*/", 2),
                '"' => until("\"", 1),
                first if is_word(first) => text.find(|character| !is_word(character)).unwrap_or(text.len()),
                first => first.len_utf8(),
            };
            let token;
            (token, text) = text.split_at(length);
            if !token.starts_with("//") && !token.starts_with("/*") {
                return Some(token);
            }
        }
    })
}

fn string<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, after: &str) -> Result<&'a str, String> {
    let token = tokens.next().and_then(|token| token.strip_prefix('"')?.strip_suffix('"'));
    token.ok_or_else(|| format!("expected a string after '{after}'"))
}

fn parse(text: &str, folder: &Path) -> Result<Vec<Module>, String> {
    let mut tokens = tokens(text).peekable();
    let mut modules: Vec<Module> = Vec::new();
    let mut depth = 0_usize;
    while let Some(token) = tokens.next() {
        match (token, modules.last_mut()) {
            ("module", _) if depth == 0 => {
                let name = tokens.next().ok_or("expected a name after 'module'")?;
                modules.push(Module { name: name.trim_matches('"').to_owned(), ..Module::default() });
            }
            ("{", _) => depth += 1,
            ("}", _) => depth = depth.checked_sub(1).ok_or("a '}' closes nothing")?,
            ("exclude" | "textual" | "private", _) => {
                tokens.next_if_eq(&"textual");
                tokens.next_if_eq(&"header");
            }
            ("header", Some(module)) => module.source += &include(&folder.join(string(&mut tokens, token)?)),
            ("umbrella", Some(module)) if tokens.peek() != Some(&"header") => {
                add_headers(&folder.join(string(&mut tokens, token)?), module)?;
            }
            ("link", Some(module)) if tokens.peek() != Some(&"framework") => {
                module.libraries.push(string(&mut tokens, token)?.to_owned());
            }
            _ => {}
        }
    }
    if depth == 0 { Ok(modules) } else { Err("a '{' is not closed".to_owned()) }
}

fn add_headers(folder: &Path, module: &mut Module) -> Result<(), String> {
    let entries = WalkDir::new(folder).sort_by_file_name();
    for entry in entries {
        let path = entry.map_err(|cause| cause.to_string())?.into_path();
        if path.extension().is_some_and(|extension| extension == "h") {
            module.source += &include(&path);
        }
    }
    Ok(())
}
