//! Compiling one module against the merged summary, and linking the results.

use std::path::{Path, PathBuf};

use apus_irgen::{Share, Split};
use apus_optimizer::Level;
use apus_sil::FunctionId;
use indexmap::IndexSet;

use super::Program;
use super::formats::{Merged, Part, Sib, Trailer};
use crate::failure::{Failure, Outcome};
use crate::files::read;
use crate::link::Objects;
use crate::modules::{Functions, StoredModule};
use crate::options::{DebugInfo, Options, Stage};
use crate::sealed::Format;
use crate::{back_end, files};

/// The records of a program are optimized as the last of these that any of its objects has.
const LEVELS: [Level; 4] = [Level::None, Level::Size, Level::Unchecked, Level::Speed];

fn generate(
    program: &Program,
    merged: &Merged,
    share: Share,
    own: Vec<FunctionId>,
    options: &Options,
) -> Outcome<back_end::Generated> {
    let linked = merged.parts.iter().flat_map(Part::linked).collect();
    let split = Split { linked, may_start_threads: merged.may_start_threads, share };
    let functions = Functions::new(program.cx, apus_sil::Module::default(), Some(merged.instantiated.clone()));
    back_end::run(program.cx, functions, own, Some(split), options)
}

/// Looks where the file was written, then beside the merged summary, then in the `-I` folders.
fn find_sib(part: &Part, summary: &Path, options: &Options) -> Outcome<PathBuf> {
    let folders = summary.parent().into_iter().chain(options.search.folders.iter().map(PathBuf::as_path));
    let moved = folders.map(|folder| folder.join(part.sib.file_name().unwrap_or_default()));
    std::iter::once(part.sib.clone()).chain(moved).find(|path| path.is_file()).ok_or_else(|| {
        Failure::new(format!(
            "cannot find '{}', the SIL of module '{}'; add its folder with -I",
            part.sib.display(),
            part.module
        ))
    })
}

pub fn compile(path: &Path, options: &Options) -> Outcome<()> {
    let needed = || Failure::new("a .sib file is compiled with -module-summary-path, from -cross-module-opt");
    let summary_path = options.lto.merged.as_deref().ok_or_else(needed)?;
    let (summary, sib) = (read(summary_path)?, read(path)?);
    let merged = Merged::decode(summary, summary_path)?;
    let module =
        StoredModule::decode(Sib::decode(sib, path)?.module).map_err(Failure::cannot("use", path))?.file.name();
    let position = merged.parts.iter().position(|part| part.module == module);
    let position =
        position.ok_or_else(|| Failure::new(format!("module '{module}' is not in '{}'", summary_path.display())))?;
    let open = |part: &Part| {
        let path = if part.module == module { path.to_owned() } else { find_sib(part, summary_path, options)? };
        Ok((Sib::read(&path)?, path))
    };
    let program = Program::open(&merged, merged.parts.iter().map(open).collect::<Outcome<_>>()?)?;
    let part = &merged.parts[position];
    let own = part.linkable.iter().map(|&(function, _)| function).collect();
    let mut product = generate(&program, &merged, Share::Code(part.linked().collect()), own, options)?;
    if options.stage == Stage::Object {
        let trailer = Trailer {
            parts: product.files.split_off(1),
            module,
            program: blake3::hash(summary).into(),
            merged: if position == 0 { summary } else { &[] },
            sib,
            level: LEVELS.iter().position(|&level| level == options.optimizer.level).unwrap_or_default() as u8,
            runtime_stats: options.runtime_stats,
            debug_info: options.debug_info != DebugInfo::None,
            references: product.references,
        };
        trailer.append_to(&mut product.files[0]);
    }
    files::write(&options.output_path(), &product.files[0])
}

/// Links the objects on the command line, adding the records that those of modules refer to.
pub fn link(options: &Options) -> Outcome<()> {
    let mut trailers = Vec::new();
    for path in options.objects() {
        trailers.extend(Trailer::of(read(path)?, path)?.map(|trailer| (trailer, path)));
    }
    let Some((first, first_path)) = trailers.first() else {
        return crate::link::link(|| Ok(Objects::Made(Vec::new())), &[], options);
    };
    if let Some((_, path)) = trailers.iter().find(|(trailer, _)| trailer.program != first.program) {
        let (first, other) = (first_path.display(), path.display());
        return Err(Failure::new(format!(
            "'{first}' and '{other}' were compiled against different merged summaries; compile them again"
        )));
    }
    let holder = trailers.iter().find(|(trailer, _)| !trailer.merged.is_empty());
    let (holder, path) = holder.ok_or_else(|| Failure::new("the object of a module of this program is not given"))?;
    let merged = Merged::decode(holder.merged, path)?;
    let (mut sibs, mut references) = (Vec::new(), IndexSet::new());
    for part in &merged.parts {
        let found = trailers.iter().find(|(trailer, _)| trailer.module == part.module);
        let (trailer, path) =
            found.ok_or_else(|| Failure::new(format!("the object of module '{}' is not given", part.module)))?;
        sibs.push((Sib::decode(trailer.sib, path)?, path.to_path_buf()));
        references.extend(trailer.references.iter().copied());
    }
    let program = Program::open(&merged, sibs)?;
    // The name goes in symbols, so it must be one that no module can have.
    let mut options = options.clone();
    options.module_name = Some("<records>".to_owned());
    let level = trailers.iter().map(|(trailer, _)| usize::from(trailer.level)).max().unwrap_or_default();
    options.optimizer.level = LEVELS.get(level).copied().unwrap_or_default();
    options.runtime_stats |= trailers.iter().any(|(trailer, _)| trailer.runtime_stats);
    if trailers.iter().any(|(trailer, _)| trailer.debug_info) {
        options.debug_info = DebugInfo::Lines;
    }
    let objects = || {
        let records =
            generate(&program, &merged, Share::Records(references.into_iter().collect()), Vec::new(), &options)?;
        let parts = trailers.iter().flat_map(|(trailer, _)| &trailer.parts).cloned();
        Ok(Objects::Made(records.files.into_iter().chain(parts).collect()))
    };
    crate::link::link(objects, &program.modules, &options)
}
