fn main() {
    // The built-in packs and the templates are embedded by a macro, which Cargo cannot see into.
    println!("cargo::rerun-if-changed=exercises");
    println!("cargo::rerun-if-changed=rubrics");
    println!("cargo::rerun-if-changed=src/scaffold/templates");
    println!("cargo::rerun-if-changed=src/language/python/adapter");
    // Relocating a position-independent program takes a tenth of a quick check's time.
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
