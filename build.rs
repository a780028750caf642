fn main() {
    // The built-in packs and the templates are embedded by a macro, which Cargo cannot see into.
    println!("cargo::rerun-if-changed=exercises");
    println!("cargo::rerun-if-changed=rubrics");
    println!("cargo::rerun-if-changed=src/scaffold/templates");
}
