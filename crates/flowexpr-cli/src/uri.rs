//! Converts between paths and URIs, by which editors and SARIF name files.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// The hosts under which Windows shows the files of its Linux subsystem, in a folder for each distribution.
const WSL_HOSTS: [&str; 2] = ["wsl.localhost", "wsl$"];

/// Gives `None` unless `uri` is a `file:` URI in UTF-8.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    path_on(cfg!(windows), uri).map(PathBuf::from)
}

/// A `file:` URI for an absolute path, and a relative reference for any other.
pub fn of_path(path: &Path) -> String {
    uri_on(cfg!(windows), &path.to_string_lossy(), path.is_absolute())
}

fn uri_on(is_windows: bool, path: &str, is_absolute: bool) -> String {
    // On Windows the real path of a file has a prefix that no URI has.
    let path = if is_windows {
        path.replace(r"\\?\UNC\", r"\\")
            .replace(r"\\?\", "")
            .replace('\\', "/")
    } else {
        path.to_owned()
    };
    let escaped = utf8_percent_encode(&path, ESCAPED).to_string();
    match is_absolute {
        true if is_windows && path.starts_with("//") => format!("file:{escaped}"),
        true => format!("file:///{}", escaped.trim_start_matches('/')),
        false => escaped,
    }
}

/// Windows has paths for the files of other hosts. Elsewhere the host can only be the editor's name for this machine.
fn path_on(is_windows: bool, uri: &str) -> Option<String> {
    let (_, rest) = uri
        .split_once(':')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest).decode_utf8().ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    let (below_root, host) = (path.strip_prefix('/')?, host.to_ascii_lowercase());
    Some(match (is_windows, host.as_str()) {
        // The drive comes first, as in `/c:/work`, unless the path holds the host, as in `//host/share`.
        (true, "" | "localhost") if !below_root.starts_with('/') => below_root.to_owned(),
        (true, "" | "localhost") => path.to_owned(),
        (true, _) => format!("//{host}{path}"),
        (false, host) if WSL_HOSTS.contains(&host) => {
            below_root[below_root.find('/')?..].to_owned()
        }
        (false, _) => path.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::{path_on, uri_on};

    #[test]
    fn a_path_of_windows_loses_its_prefix() {
        assert_eq!(uri_on(true, r"\\?\C:\a b", true), "file:///C%3A/a%20b");
        assert_eq!(
            uri_on(true, r"\\?\UNC\host\share", true),
            "file://host/share"
        );
        assert_eq!(uri_on(true, r"a\b", false), "a/b");
    }

    #[test]
    fn a_host_is_read_as_each_system_names_it() {
        for (uri, on_unix, on_windows) in [
            ("file:///c%3A/a%20b.yaml", "/c:/a b.yaml", "c:/a b.yaml"),
            ("FILE://LocalHost/c:/a", "/c:/a", "c:/a"),
            ("file:/c:/a", "/c:/a", "c:/a"),
            (
                "file://localhost2/share/a",
                "/share/a",
                "//localhost2/share/a",
            ),
            ("file:////host/share/a", "//host/share/a", "//host/share/a"),
            (
                "file://wsl.localhost/Ubuntu/home/a",
                "/home/a",
                "//wsl.localhost/Ubuntu/home/a",
            ),
            (
                "file://wsl%24/Ubuntu/home/a",
                "/home/a",
                "//wsl$/Ubuntu/home/a",
            ),
        ] {
            assert_eq!(path_on(false, uri).as_deref(), Some(on_unix));
            assert_eq!(path_on(true, uri).as_deref(), Some(on_windows));
        }
    }
}
