//! Embeds the Swift library's sources and the runtime's archive, and stamps what the caches depend on.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The crates that decide what is in a module file. Editing any other leaves the cached library valid.
const FRONT_END: [&str; 9] = ["cimport", "diagnostics", "syntax", "types", "resolve", "typed", "sema", "sil", "silgen"];

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut stamp = blake3::Hasher::new();
    stamp.update(embed_library(&root.join("library"), &out)?.as_bytes());
    let folders = FRONT_END.iter().map(|name| root.join("crates").join(name));
    for folder in folders.chain([root.join("crates/driver/src/modules")]) {
        for file in files_in(&folder)? {
            stamp.update(&fs::read(file)?);
        }
    }
    println!("cargo::rustc-env=APUS_LIBRARY_STAMP={:.32}", stamp.finalize());

    let archive = build_runtime(&root, &out)?;
    println!("cargo::rustc-env=APUS_RUNTIME_ARCHIVE={}", archive.display());
    println!("cargo::rustc-env=APUS_RUNTIME_STAMP={:.32}", blake3::hash(&fs::read(archive)?));
    Ok(())
}

/// The files under `folder`, sorted. Changing them runs this script again.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect::<walkdir::Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| path.is_file()).collect())
}

/// Writes a Rust table of paths and texts, with templates expanded, and gives the table.
fn embed_library(library: &Path, out: &Path) -> Result<String> {
    let mut table = String::from("&[\n");
    for file in files_in(library)? {
        let name = file.strip_prefix(library)?.to_string_lossy();
        let mut text = fs::read_to_string(&file)?;
        if name.ends_with(".swift.jinja") {
            text = minijinja::Environment::new()
                .render_named_str(&name, &text, ())
                .map_err(|error| format!("{error:#}"))?;
        } else if !name.ends_with(".swift") {
            continue;
        }
        writeln!(table, "({:?}, {text:?}),", name.trim_end_matches(".jinja"))?;
    }
    table.push(']');
    fs::write(out.join("library_sources.rs"), &table)?;
    Ok(table)
}

fn build_runtime(root: &Path, out: &Path) -> Result<PathBuf> {
    let runtime = root.join("crates/runtime");
    for watched in [runtime.join("src"), runtime.join("Cargo.toml"), root.join("crates/abi/src")] {
        println!("cargo::rerun-if-changed={}", watched.display());
    }
    // One folder beside the profiles' own, so that debug, release and lint builds share one runtime.
    let target = out.ancestors().nth(4).unwrap_or(out).join("runtime");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--release", "--target-dir"]).arg(&target).current_dir(&runtime);
    for inherited in ["RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "OPT_LEVEL", "DEBUG"] {
        cargo.env_remove(inherited);
    }
    if !cargo.status()?.success() {
        return Err("the runtime did not build".into());
    }
    Ok(target.join("release/libapus_runtime.a"))
}
