//! Reading never hangs, and replacing never loses anything.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use chaperon_store::files;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn replacing_keeps_the_link_and_the_mode() {
    let folder = tempfile::tempdir().unwrap();
    let (link, target) = (folder.path().join("link"), folder.path().join("dotfiles/real"));
    symlink("dotfiles/real", &link).unwrap();
    files::replace(&link, b"one").unwrap();
    assert_eq!((mode(&target), mode(target.parent().unwrap())), (0o600, 0o700));
    fs::set_permissions(&target, Permissions::from_mode(0o664)).unwrap();
    files::replace(&link, b"two").unwrap();
    assert!(link.is_symlink());
    assert_eq!((fs::read(&target).unwrap(), mode(&target)), (b"two".to_vec(), 0o664));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    let full_disk = |file: &mut fs::File| file.write_all(b"ne").and(Err(io::ErrorKind::StorageFull.into()));
    let message = files::replace_with(&path, full_disk).unwrap_err().to_string();
    assert!(message.contains("/file: ") && message.contains("free some space"), "{message}");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn only_regular_files_within_the_limit_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let [fifo, cycle, large] = ["fifo", "cycle", "large"].map(|name| folder.path().join(name));
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    symlink("cycle", &cycle).unwrap();
    fs::File::create(&large).unwrap().set_len(1 << 40).unwrap();
    for path in [&fifo, &cycle, &large, Path::new("/dev/zero"), folder.path()] {
        assert!(files::read(path, 1 << 20).is_err(), "{}", path.display());
    }
    assert!(files::replace(&cycle, b"").is_err() && files::replace(&fifo, b"").is_err());
    assert!(files::read(&folder.path().join("absent"), 1).unwrap().is_none());
}

#[test]
fn text_reads_the_same_under_any_byte_order_mark() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("é b.toml");
    for bytes in [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\x00"] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(files::read_text(&path, 99).unwrap().unwrap(), "é");
    }
}
