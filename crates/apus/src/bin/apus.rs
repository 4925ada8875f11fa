//! The tool, which takes swift's arguments.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    apus_driver::tool_main(std::env::args_os().skip(1).collect())
}
