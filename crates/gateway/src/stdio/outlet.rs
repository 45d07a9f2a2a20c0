//! One output that several threads write to, in the order that the relay chose.

use std::io::Write;
use std::sync::Mutex;

use super::lock;

/// Bytes are queued while the relay is locked, and written after it is not: a full pipe never stops the other way.
pub(super) struct Outlet {
    queue: Mutex<Vec<u8>>,
    /// None once closed.
    writer: Mutex<Option<Box<dyn Write + Send>>>,
}

impl Outlet {
    pub(super) fn new(writer: impl Write + Send + 'static) -> Self {
        Self { queue: Mutex::default(), writer: Mutex::new(Some(Box::new(writer))) }
    }

    /// Takes `bytes`, and says whether there were any.
    pub(super) fn queue(&self, bytes: &mut Vec<u8>) -> bool {
        if bytes.is_empty() {
            return false;
        }
        let mut queue = lock(&self.queue);
        if queue.is_empty() {
            std::mem::swap(&mut *queue, bytes)
        } else {
            queue.append(bytes)
        }
        true
    }

    /// Writes what is queued. False if nobody reads it any more.
    pub(super) fn flush(&self) -> bool {
        let mut writer = lock(&self.writer);
        let bytes = std::mem::take(&mut *lock(&self.queue));
        writer.as_mut().is_some_and(|writer| writer.write_all(&bytes).and_then(|()| writer.flush()).is_ok())
    }

    pub(super) fn close(&self) {
        self.flush();
        lock(&self.writer).take();
    }
}
