//! What the fuzz targets share.

use chaperon_actions::Context;
use chaperon_store::Dirs;
use tempfile::TempDir;

/// The folders that the labelled cases assume. The disk is never read.
pub fn context() -> Context {
    Context::offline("/home/dev".as_ref(), "/home/dev/project".as_ref(), "/home/dev/project".as_ref())
}

/// An empty home that lasts for one input.
pub fn home() -> (TempDir, Dirs) {
    let home = tempfile::tempdir().unwrap();
    let dirs = Dirs::under(home.path());
    (home, dirs)
}

/// Fails unless each line is JSON.
pub fn assert_json_lines(lines: &[u8]) {
    for line in lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
        let parsed = serde_json::from_slice::<&serde_json::value::RawValue>(line);
        assert!(parsed.is_ok(), "not JSON: {}", String::from_utf8_lossy(line));
    }
}
