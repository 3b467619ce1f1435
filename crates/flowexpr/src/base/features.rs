//! What this build holds, where one cargo feature does not say so.

/// Whether the build has the dialect `flow`. One that names no dialect has it too.
///
/// Code that only `flow` needs is always compiled. It is reached through a test of this constant, so the linker drops it.
pub const HAS_FLOW: bool = cfg!(any(
    feature = "flow",
    not(any(feature = "lemonade", feature = "algal", feature = "lwir", feature = "pyconveyor"))
));

/// Whether a dialect of the build has loops, which the optimizer may fuse.
pub(crate) const HAS_LOOPS: bool = HAS_FLOW || cfg!(feature = "algal");
