//! The path that a URI names.

use std::path::PathBuf;

use gen_lsp_types::Uri;
use percent_encoding::percent_decode_str;

/// Gives `None` unless `uri` is a `file:` URI of this machine, in UTF-8.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (scheme, rest) = uri.0.split_once(':')?;
    let path = rest
        .strip_prefix("//localhost")
        .or_else(|| rest.strip_prefix("//"))
        .unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // On Windows the drive comes first, as in `/c:/work`.
    let local = &path[usize::from(cfg!(windows) && path.starts_with('/'))..];
    (scheme.eq_ignore_ascii_case("file") && path.starts_with('/')).then(|| local.into())
}
