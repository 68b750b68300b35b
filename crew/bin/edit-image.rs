mod launcher;

/// One heap of huge pages. Faulting in small pages would take a third of the time.
/// This program starts no other, so no other inherits the setting.
const MALLOC: &str =
    "glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=33554432";

fn main() -> std::process::ExitCode {
    launcher::start_crew(&[("GLIBC_TUNABLES", MALLOC)])
}
