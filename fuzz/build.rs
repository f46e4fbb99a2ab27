//! Makes the targets load the libraries in a `lib` folder beside them, and else the LLVM that they
//! were built against.

fn main() {
    // The old kind of search path also serves the libraries that LLVM's own libraries need.
    println!("cargo::rustc-link-arg-bins=-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib");
    irmut_llvm_config::set_library_path();
}
