//! The compiler, which takes swiftc's flags.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    apus_driver::compiler_main(std::env::args_os().skip(1).collect())
}
