//! `--html`: one page that needs no other file. The report is data in it, which its script only ever shows as text.

mod listings;

use serde::Serialize;

use crate::Outcome;
use crate::program::{Form, Program};
use crate::site::Site;
use crate::sources::{Sources, shown_path};
use listings::Line;

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    lines: &'a [String],
}

/// One function that was emitted. The last two are empty if LLVM inlined it everywhere.
#[derive(Serialize)]
struct Function {
    name: String,
    sil: Vec<Line>,
    ir: Vec<Line>,
    assembly: Vec<Line>,
}

#[derive(Serialize)]
struct Report<'a> {
    files: Vec<File<'a>>,
    sites: &'a [Site],
    functions: Vec<Function>,
}

fn functions(program: &mut Program, sources: &mut Sources) -> Outcome<Vec<Function>> {
    let ((ir, ledger), (assembly, _)) = (program.generate(Form::Ir)?, program.generate(Form::Assembly)?);
    let mut file_index = |path: &str| sources.index(shown_path(path));
    let mut ir = listings::of_ir(&String::from_utf8_lossy(&ir.concat()), &mut file_index);
    let mut assembly = listings::of_assembly(&String::from_utf8_lossy(&assembly.concat()), &mut file_index);
    let mut functions = Vec::new();
    for (&id, emitted) in ledger.functions.iter().filter(|(_, emitted)| !emitted.sil.body.is_empty()) {
        let mut sil = listings::of_sil(program.cx, &emitted.sil, &mut file_index);
        if sil.iter().any(|line| line.1.is_some()) {
            sil.extend(ledger.pieces(program.cx, id).lines().map(|line| Line(line.to_owned(), None)));
            let [ir, assembly] = [&mut ir, &mut assembly].map(|listings| {
                emitted.symbols.iter().filter_map(|symbol| listings.remove(symbol)).flatten().collect()
            });
            functions.push(Function { name: apus_sil::function_name(program.cx, id), sil, ir, assembly });
        }
    }
    Ok(functions)
}

pub fn render(program: &mut Program, sites: &[Site], sources: &mut Sources) -> Outcome<String> {
    sites.iter().filter(|site| !site.file.is_empty()).for_each(|site| _ = sources.index(&site.file));
    let functions = functions(program, sources)?;
    let files = sources.files.iter().map(|(path, lines)| File { path, lines }).collect();
    let report = serde_json::to_string(&Report { files, sites, functions }).expect("reports are plain data");
    // Without a `<`, nothing in the data can end its element or open a comment.
    let report = report.replace('<', "\\u003c");
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        report = report
    ))
}
