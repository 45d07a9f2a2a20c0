//! The secret scanner of this machine, and the key that makes its fingerprints and masks its own.

use std::io::{self, Write};
use std::path::Path;

use chaperon_policy::Policy;
use chaperon_secrets::Scanner;

use crate::{Dirs, files};

/// The name carries the version of the format, which is 32 random bytes.
const KEY_FILE: &str = "key-v1";

/// A scanner with the policy's rules. The key is read, or made, only once a secret needs it.
pub fn scanner(dirs: &Dirs, policy: &Policy) -> Scanner {
    let folder = dirs.state.clone();
    // Where no key can be kept, as in a read-only home, the scanner does without.
    Scanner::new(policy.secrets(), move || read_key(&folder).or_else(|| create_key(&folder).ok()))
}

fn read_key(folder: &Path) -> Option<[u8; 32]> {
    files::read(&folder.join(KEY_FILE), 32).ok()??.try_into().ok()
}

fn create_key(folder: &Path) -> io::Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    files::create_private_dir(folder)?;
    let mut file = tempfile::Builder::new().prefix(files::TEMPORARY_PREFIX).tempfile_in(folder)?;
    file.write_all(&key)?;
    file.as_file().sync_all()?;
    let Err(refused) = file.persist_noclobber(folder.join(KEY_FILE)) else { return Ok(key) };
    // Another process was first, or else the file is damaged and of no use to anyone.
    match read_key(folder) {
        Some(first) => Ok(first),
        None => Ok(refused.file.persist(folder.join(KEY_FILE)).map(|_| key)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fingerprint(home: &Path) -> String {
        let scanner = scanner(&Dirs::under(home), &Policy::default());
        let text = chaperon_secrets::samples::generate("generic-password", &mut fastrand::Rng::with_seed(1));
        scanner.fingerprint(&scanner.find(text.as_bytes())[0])
    }

    #[test]
    fn a_password_has_one_fingerprint_on_each_machine() {
        let [one, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let racing: Vec<_> = std::thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(|| fingerprint(one.path()))).map(|thread| thread.join().unwrap()).into()
        });
        assert!(racing.iter().all(|each| *each == fingerprint(one.path())));
        assert_ne!(racing[0], fingerprint(other.path()));
    }

    #[test]
    fn no_key_is_made_until_it_is_needed() {
        let home = tempfile::tempdir().unwrap();
        scanner(&Dirs::under(home.path()), &Policy::default()).redact("nothing here");
        assert!(!home.path().join(".local").exists());
    }

    #[test]
    fn a_home_that_cannot_be_written_still_gives_fingerprints() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(fingerprint(file.path()).len(), 16);
    }
}
