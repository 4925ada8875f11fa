//! A function's code as lines of text, each with the line of source that it comes from.

use apus_sil::analysis::Cfg;
use apus_sil::{Function, Loc};
use apus_types::Context;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// Some text, and the index of a file with a line in it.
#[derive(Serialize)]
pub struct Line(pub String, pub Option<(usize, u32)>);

/// By symbol.
pub type Listings = FxHashMap<String, Vec<Line>>;
type FileIndex<'a> = &'a mut dyn FnMut(&str) -> usize;

pub fn of_sil(cx: &Context, function: &Function, file_index: FileIndex<'_>) -> Vec<Line> {
    let blocks = Cfg::reverse_postorder(&function.body).into_iter().map(|block| &function.body.blocks[block]);
    let mut locs = blocks.flat_map(|block| block.insts.iter().map(|inst| inst.loc).chain([block.terminator.loc]));
    let line = |text: &str| {
        // Instructions are indented, and nothing else is.
        let Loc { file, line, .. } = text.starts_with(' ').then(|| locs.next()).flatten().unwrap_or_default();
        Line(text.to_owned(), file.map(|file| (file_index(&file), line)))
    };
    apus_sil::print(cx, function).lines().map(line).collect()
}

/// The name at the start of some text, which may be quoted. Escapes are in hexadecimal in IR, and in octal in assembly.
fn name_at(text: &str, radix: u32) -> String {
    let Some(quoted) = text.strip_prefix('"') else {
        return text.trim_start_matches('(').split(['(', ')', ',', ':', ' ']).next().unwrap_or_default().to_owned();
    };
    let (mut name, mut rest, digits) = (Vec::new(), quoted.as_bytes(), if radix == 8 { 3 } else { 2 });
    loop {
        let code = || u8::from_str_radix(str::from_utf8(rest.get(1..=digits)?).ok()?, radix).ok();
        let (byte, length) = match rest {
            [] | [b'"', ..] => return String::from_utf8_lossy(&name).into_owned(),
            [b'\\', next, ..] => code().map_or((*next, 2), |byte| (byte, digits + 1)),
            [byte, ..] => (*byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

/// The number that follows `key`.
fn number_after(text: &str, key: &str) -> Option<u32> {
    text.split_once(key)?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

pub fn of_ir(text: &str, file_index: FileIndex<'_>) -> Listings {
    let node = |line| Some((str::strip_prefix(line, '!')?.split_once(' ')?.0.parse().ok()?, line));
    let nodes: FxHashMap<u32, &str> = text.lines().filter_map(node).collect();
    let follow = |text, key| nodes.get(&number_after(text, key)?).copied();
    let mut position = |line| {
        let location = follow(line, "!dbg !")?;
        let file = follow(follow(location, "scope: !")?, "file: !")?.split_once("filename: ")?.1;
        Some((file_index(&name_at(file, 16)), number_after(location, "line: ").filter(|&line| line > 0)?))
    };
    let (mut listings, mut lines) = (Listings::default(), text.lines());
    while let Some(header) = lines.find(|line| line.starts_with("define ")) {
        let body = lines.by_ref().take_while(|&line| line != "}").filter(|line| !line.is_empty());
        let shown = |line: &str| {
            line.split(", !")
                .next()
                .unwrap_or_default()
                .split("  ; preds")
                .next()
                .unwrap_or_default()
                .trim_end()
                .to_owned()
        };
        let listing = [Line(shown(header), None)].into_iter().chain(body.map(|line| Line(shown(line), position(line))));
        listings.insert(name_at(header.split_once('@').map_or("", |(_, name)| name), 16), listing.collect());
    }
    listings
}

pub fn of_assembly(text: &str, file_index: FileIndex<'_>) -> Listings {
    let (mut listings, mut files) = (Listings::default(), FxHashMap::<u32, usize>::default());
    let (mut symbol, mut position) = (None, None);
    for line in text.lines() {
        let (word, operands) = line.trim().split_once(['\t', ' ']).unwrap_or((line.trim(), ""));
        let mut numbers = operands.split_whitespace().map(|number| number.parse::<u32>().ok());
        match word {
            ".type" if operands.ends_with("@function") => (symbol, position) = (Some(name_at(operands, 8)), None),
            ".size" => symbol = None,
            ".file" => {
                let path = operands.rfind(" \"").map(|start| name_at(&operands[start + 1..], 8));
                files.extend(numbers.next().flatten().zip(path).map(|(number, path)| (number, file_index(&path))));
            }
            ".loc" => {
                let file = numbers.next().flatten().and_then(|number| files.get(&number).copied());
                position = file.zip(numbers.next().flatten().filter(|&line| line > 0));
            }
            _ if word.starts_with('#') || (word.starts_with('.') && !word.starts_with(".LBB")) => {}
            _ => {
                let is_label = !line.starts_with('\t');
                let text = if is_label { line.to_owned() } else { format!("  {word:7} {operands}") };
                symbol.iter().for_each(|symbol: &String| {
                    listings.entry(symbol.clone()).or_default().push(Line(text.clone(), position.filter(|_| !is_label)))
                });
            }
        }
    }
    listings
}
