const MATH_FLAG: &str = "-DSQLITE_ENABLE_MATH_FUNCTIONS";

fn main() {
    // These folders are embedded by a macro, which Cargo cannot see into.
    for folder in ["exercises", "rubrics", "src/kinds", "src/language"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // `cargo install --git` does not read .cargo/config.toml, and right queries would then be refused.
    println!("cargo::rerun-if-env-changed=LIBSQLITE3_FLAGS");
    if !std::env::var("LIBSQLITE3_FLAGS").is_ok_and(|flags| flags.contains(MATH_FLAG)) {
        println!("cargo::error=set LIBSQLITE3_FLAGS={MATH_FLAG} and build again, or build in a clone");
    }
}
