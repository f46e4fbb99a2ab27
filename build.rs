//! Makes what is built here load the LLVM that it was built against.

fn main() {
    irmut_llvm_config::set_library_path();
}
