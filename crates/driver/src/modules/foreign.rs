//! C modules: their headers are translated to Swift, which is compiled and cached like a bundled module.

use apus_cimport::{GLIBC, Module};
use apus_types::{Context, ModuleId};

use super::stored::{STAMP, modified};
use super::{About, Loader, Source, StoredModule, bundled};
use crate::failure::{Failure, Outcome};

pub fn load(module: &Module, loader: &mut Loader) -> Outcome<StoredModule> {
    // The C library is the same for everyone, so that bundled modules can depend on it.
    let arguments = if module.name == GLIBC { Vec::new() } else { loader.paths.c_arguments() };
    let key = blake3::hash(format!("{STAMP} {:?} {arguments:?} {:?}", module.source, module.libraries).as_bytes());
    StoredModule::cached(&module.name, &key.to_hex(), || build(module, &arguments, loader))
}

fn build(module: &Module, arguments: &[String], loader: &mut Loader) -> Outcome<Vec<u8>> {
    let base = Context::new(&module.name);
    let glibc = ModuleId::from_name(GLIBC);
    let is_provided = |name: &str, is_system: bool| {
        let mut providers = base.top_level(name.into()).iter().map(|decl| decl.module);
        providers.any(|provider| provider != ModuleId::SWIFT && (is_system || provider != glibc))
    };
    let mut text = String::new();
    let mut import = |name: &str, loader: &mut Loader| -> Outcome<()> {
        loader.load(name.into())?.into_iter().for_each(|dependency| base.import(dependency.file));
        text += &format!("@_exported import {name}\n");
        Ok(())
    };
    if module.name != GLIBC {
        import(GLIBC, loader)?;
    }
    let mut translation = module.translate(arguments, &is_provided).map_err(Failure::new)?;
    // What a header of another module declares belongs to that module, so that both mean the same types.
    let mut included = if module.name == GLIBC { Vec::new() } else { loader.paths.c_modules()? };
    included.retain(|other| {
        other.name != module.name && other.shares_headers(module, &translation) && !loader.is_loading(&other.name)
    });
    if !included.is_empty() {
        included.iter().try_for_each(|other| import(&other.name, loader))?;
        translation = module.translate(arguments, &is_provided).map_err(Failure::new)?;
    }
    let object =
        translation.glue.map(|glue| apus_cimport::compile_glue(&glue, arguments)).transpose().map_err(Failure::new)?;
    let inputs = translation.headers.into_iter().map(|header| (header.clone(), modified(&header))).collect();
    let source = Source { path: format!("{}.swift", module.name), text: (text + &translation.swift).into() };
    bundled::compile(
        &module.name,
        vec![source],
        About { libraries: module.libraries.clone(), object, inputs, ..About::default() },
        loader,
    )
}
