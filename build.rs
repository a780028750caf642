fn main() {
    // The built-in packs are embedded by a macro, which Cargo cannot see into.
    println!("cargo::rerun-if-changed=exercises");
    println!("cargo::rerun-if-changed=rubrics");
}
