//! What the guard remembers of a session from one call to the next.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::locked::{Locked, sweep};
use crate::{Dirs, Error, digest};

/// How long a session's state outlives its last change.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Calls `step` with the state of the session `id`, and stores what it changed, as if no other call ran in parallel.
///
/// `step` may be called twice. It is called even if the state cannot be read, so trouble comes beside its result.
/// A session in which nothing is worth remembering never gets a file.
pub fn update<T, R>(dirs: &Dirs, id: &str, mut step: impl FnMut(&mut T) -> R) -> (R, Option<Error>)
where
    T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
{
    let folder = dirs.state.join("sessions");
    let path = folder.join(digest([id]));
    let (mut file, known) = match Locked::open(&path).and_then(|file| file.map(with_state).transpose()) {
        Ok(Some((file, known))) => (Some(file), known.unwrap_or_default()),
        Ok(None) => (None, T::default()),
        Err(error) => return (step(&mut T::default()), Some(error)),
    };
    let mut state = known.clone();
    let mut result = step(&mut state);
    if state == known {
        return (result, None);
    }
    if file.is_none() {
        sweep(&folder, LIFETIME);
        match Locked::create(&path).and_then(with_state) {
            Ok((created, meanwhile)) => {
                if let Some(meanwhile) = meanwhile {
                    state = meanwhile;
                    result = step(&mut state);
                }
                file = Some(created);
            }
            Err(error) => return (result, Some(error)),
        }
    }
    (result, file.and_then(|mut file| file.write(&state).err()))
}

fn with_state<T: DeserializeOwned>(mut file: Locked) -> crate::Result<(Locked, Option<T>)> {
    let state = file.read(LIFETIME)?;
    Ok((file, state))
}
