//! A position-independent `crew` would have some 100,000 addresses to relocate at each start.
//! That takes 4 ms, and a short step starts it twice.

fn main() {
    println!("cargo::rerun-if-changed=crew/bin/build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if target.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
