//! The tool, which takes swift's arguments.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match args.split_first() {
        Some((command, rest)) if command == "explain" && !std::path::Path::new(command).is_file() => {
            apus_explain::main(rest.to_vec())
        }
        _ => apus_driver::tool_main(args),
    }
}
