//! Files that are generated from the code and committed.

use std::fs;

/// Fails if the repository's file at `path` is not `expected`. With `CHAPERON_BLESS=1`, rewrites it instead.
pub fn assert_generated(path: &str, expected: &str) {
    let file = crate::repository(path);
    if std::env::var_os("CHAPERON_BLESS").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, expected).unwrap();
    }
    let current = fs::read_to_string(&file).is_ok_and(|text| text == expected);
    assert!(current, "{path} is out of date: run this test again with CHAPERON_BLESS=1");
}
