//! C modules: their headers are translated to Swift, which is compiled and cached like a bundled module.

use apus_cimport::{GLIBC, Module};
use apus_types::Context;

use super::stored::{STAMP, modified};
use super::{About, Loader, Source, StoredModule, bundled};
use crate::failure::{Failure, Outcome};

pub fn load(module: &Module, loader: &mut Loader) -> Outcome<StoredModule> {
    // The C library is the same for everyone, so that bundled modules can depend on it.
    let arguments = if module.name == GLIBC { Vec::new() } else { loader.paths.c_arguments() };
    let key = blake3::hash(format!("{STAMP} {:?} {arguments:?} {:?}", module.source, module.libraries).as_bytes());
    StoredModule::cached(&module.name, &format!("{key:.32}"), || build(module, &arguments, loader))
}

fn build(module: &Module, arguments: &[String], loader: &mut Loader) -> Outcome<Vec<u8>> {
    let base = Context::new(&module.name);
    let mut text = String::new();
    if module.name != GLIBC {
        loader.load(GLIBC.into())?.into_iter().for_each(|glibc| base.import(glibc.file));
        text = format!("@_exported import {GLIBC}\n");
    }
    let is_provided = |name: &str, is_system: bool| is_system && !base.top_level(name.into()).is_empty();
    let translation = module.translate(arguments, &is_provided).map_err(Failure::new)?;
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
