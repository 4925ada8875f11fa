//! Module maps: which headers and libraries make up a module. Submodules are folded into their parent.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use crate::{Error, Module, include};

/// Looks in `maps`, then in `module.modulemap` of each search folder and of its subfolder named after the module.
pub fn find_module(name: &str, maps: &[PathBuf], folders: &[PathBuf]) -> Result<Option<Module>, Error> {
    let implied = folders.iter().flat_map(|folder| [folder.clone(), folder.join(name)]);
    let implied = implied.map(|folder| folder.join("module.modulemap")).filter(|path| path.is_file());
    for path in maps.iter().cloned().chain(implied) {
        let in_map = |cause: String| Error(format!("cannot read the module map '{}': {cause}", path.display()));
        let text = std::fs::read_to_string(&path).map_err(|cause| in_map(cause.to_string()))?;
        let modules = parse(&text, path.parent().unwrap_or(Path::new("."))).map_err(in_map)?;
        if let Some(module) = modules.into_iter().find(|module| module.name == name) {
            return Ok(Some(module));
        }
    }
    Ok(None)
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
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    for entry in entries {
        let path = entry.map_err(|cause| cause.to_string())?.into_path();
        if path.extension().is_some_and(|extension| extension == "h") {
            module.source += &include(&path);
        }
    }
    Ok(())
}
