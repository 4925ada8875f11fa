//! Embeds the Swift library's sources and the archives that programs link, and stamps what the caches depend on.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The crates that decide what is in a module file. Editing any other leaves the cached library valid.
const FRONT_END: [&str; 11] = [
    "cimport",
    "diagnostics",
    "lto",
    "syntax",
    "types",
    "resolve",
    "typed",
    "sema",
    "sil",
    "silgen",
    "driver/src/modules",
];

/// The crates that decide what object a part's fingerprint stands for.
const BACK_END: [&str; 2] = ["machine", "llvm"];

/// With the front end and those, the crates that decide what a piece of a debug executable holds.
const PIECES: [&str; 6] = ["abi", "optimizer", "suspension", "irgen", "quick", "driver/src"];

/// What programs link: each archive's name in the environment, its crate and that crate's features.
const ARCHIVES: [(&str, &str, &str); 3] =
    [("RUNTIME", "runtime", ""), ("STATISTICS", "runtime", "statistics"), ("REGEX", "runtime/regex-engine", "")];

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let library = embed_library(&root.join("library"), &out)?;
    let (front_end, code) = (stamp(&root, &FRONT_END, &library)?, stamp(&root, &BACK_END, "")?);
    println!("cargo::rustc-env=APUS_LIBRARY_STAMP={front_end}");
    println!("cargo::rustc-env=APUS_CODE_STAMP={code}");
    println!("cargo::rustc-env=APUS_PIECE_STAMP={}", stamp(&root, &PIECES, &format!("{front_end}{code}"))?);

    files_in(&root.join("crates/abi/src"))?;
    files_in(&root.join("crates/regex/src"))?;
    for (name, folder, features) in ARCHIVES {
        let archive = build_archive(&root.join("crates").join(folder), features, &out)?;
        println!("cargo::rustc-env=APUS_{name}_ARCHIVE={}", archive.display());
        println!("cargo::rustc-env=APUS_{name}_STAMP={}", blake3::hash(&fs::read(archive)?));
    }
    Ok(())
}

fn stamp(root: &Path, crates: &[&str], further: &str) -> Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for name in crates {
        for file in files_in(&root.join("crates").join(name))? {
            hasher.update(&fs::read(file)?);
        }
    }
    Ok(hasher.update(further.as_bytes()).finalize())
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

fn build_archive(folder: &Path, features: &str, out: &Path) -> Result<PathBuf> {
    for watched in ["src", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", folder.join(watched).display());
    }
    // One folder beside the profiles' own, so that debug, release and lint builds share the archives.
    let target = out.ancestors().nth(4).unwrap_or(out).join("runtime");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--release", "--features", features, "--target-dir"]).arg(&target).current_dir(folder);
    // Otherwise mimalloc takes 4 MB for each size that a growing array passes through.
    cargo.env("CFLAGS_x86_64_unknown_linux_gnu", "-DMI_ENABLE_LARGE_PAGES=0");
    for inherited in ["RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "OPT_LEVEL", "DEBUG"] {
        cargo.env_remove(inherited);
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy().replace('-', "_");
    if !cargo.status()?.success() {
        return Err(format!("the archive '{name}' did not build").into());
    }
    // Builds with different features leave their archives under one name.
    let archive = out.join(format!("{name}-{features}.a"));
    // Rust's debug information and bitcode are most of an archive, and every link would read past them.
    let mut copy = Command::new("objcopy");
    copy.args(["-D", "--strip-debug", "-R", ".llvmbc", "-R", ".llvmcmd"]);
    if !copy.arg(target.join(format!("release/libapus_{name}.a"))).arg(&archive).status()?.success() {
        return Err(format!("objcopy could not copy the archive '{name}'").into());
    }
    Ok(archive)
}
