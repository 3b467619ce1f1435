//! What this build holds, where one cargo feature does not say so.

/// Whether the build has the dialect `flow`. One that names no dialect has it too.
///
/// Code that only `flow` needs is always compiled. It is reached through a test of this constant, so the linker drops it.
pub const HAS_FLOW: bool = cfg!(any(
    feature = "flow",
    not(any(
        feature = "lemonade",
        feature = "algal",
        feature = "lwir",
        feature = "pyconveyor",
        feature = "github"
    ))
));

/// Whether the build has loops that the optimizer may fuse.
pub(crate) const HAS_LOOPS: bool = HAS_SHORTCUTS && (HAS_FLOW || cfg!(feature = "algal"));

/// Whether this is for a JavaScript entry point with one dialect, which `--cfg flowexpr_tiny` says. Such a build has no
/// shortcuts, reads no `serde_json` values, and has its host parse floats.
pub const IS_TINY: bool = cfg!(flowexpr_tiny);

/// Whether the options may declare types.
pub const HAS_DECLARED_TYPES: bool = HAS_FLOW || !IS_TINY;

/// Whether functions keep their descriptions and examples, for completion and hover.
pub(crate) const HAS_DOCS: bool = HAS_FLOW || !IS_TINY;

/// Whether a dialect of the build has its types checked before a run.
pub(crate) const HAS_TYPE_CHECK: bool =
    HAS_DECLARED_TYPES && (HAS_FLOW || cfg!(any(feature = "lwir", feature = "github")));

/// Whether a dialect of the build finds keys [loosely](crate::ir::Access::is_loose).
pub(crate) const HAS_LOOSE_KEYS: bool = cfg!(feature = "github");

/// Whether programs get shortcuts. `--cfg flowexpr_small` trades their speed for the size of their code. It is no cargo
/// feature, because only whoever links the final library may choose that.
pub(crate) const HAS_SHORTCUTS: bool = !cfg!(flowexpr_small) && !IS_TINY;

/// Each message about a part that the build lacks starts with this, so that a binding can add where that part is found.
pub const LEFT_OUT: &str = "this build of flowexpr has no";
