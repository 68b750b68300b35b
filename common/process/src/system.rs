//! The one seam between Linux and other Unix systems. Each side gives the same functions.

#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod linux;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
mod portable;

#[cfg(all(target_os = "linux", not(feature = "portable")))]
pub use self::linux::*;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub use self::portable::*;
