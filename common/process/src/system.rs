//! The one seam between Linux and other Unix systems. Each side gives the same functions.

#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod linux;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
mod portable;

#[cfg(all(target_os = "linux", not(feature = "portable")))]
pub use self::linux::*;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub use self::portable::*;

impl crate::Fence {
    /// Whether this system can enforce one.
    pub fn is_available() -> bool {
        can_fence()
    }

    /// Whether one that `is_isolated` would hold.
    pub fn can_isolate() -> bool {
        can_isolate()
    }

    /// What a fenced program can still do here, and could not on a newer kernel.
    pub fn gaps() -> Vec<&'static str> {
        fence_gaps()
    }
}
