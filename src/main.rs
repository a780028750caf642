/// Most of a quick check's time goes to touching new memory, which this allocator gets in large pages.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    labcheck::cli::main()
}
