//! The way in: finding secrets, and naming them without giving them away.

use std::fmt;
use std::sync::OnceLock;

use crate::custom::Custom;
use crate::search::Search;
use crate::secret::Basis;
use crate::{CustomRule, Redacted, Secret};

type Key = [u8; 32];

/// Finds secrets with the built-in rules and a user's own. It costs nothing to make, and threads can share it.
pub struct Scanner {
    custom: Vec<Custom>,
    fetch_key: Box<dyn Fn() -> Option<Key> + Send + Sync>,
    key: OnceLock<Option<Key>>,
}

impl Scanner {
    /// `key` gives the machine's own random key, or none if it cannot keep one. It is called once, when first needed.
    pub fn new<'a, K: Into<Option<[u8; 32]>>>(
        custom: impl IntoIterator<Item = &'a CustomRule>,
        key: impl Fn() -> K + Send + Sync + 'static,
    ) -> Self {
        let custom = custom.into_iter().map(Custom::new).collect();
        Self { custom, fetch_key: Box::new(move || key().into()), key: OnceLock::new() }
    }

    /// A scanner without users' rules or a machine's key. Its fingerprints of passwords hold for this process only.
    pub fn built_in() -> Self {
        Self::new([], || None)
    }

    pub(crate) fn search(&self) -> Search<'_> {
        Search { built_in: true, custom: &self.custom, ..Search::default() }
    }

    /// The secrets in `text`, in order. Only those of users' rules may overlap others.
    pub fn find(&self, text: &[u8]) -> Vec<Secret> {
        self.search().find(text)
    }

    /// The secrets in a JSON record as it is on disk, which may be cut off or corrupt. Spans are in those bytes.
    pub fn find_in_json(&self, json: &[u8]) -> Vec<Secret> {
        self.search().find_in_json(json)
    }

    pub(crate) fn machine_key(&self) -> Option<&Key> {
        self.key.get_or_init(&self.fetch_key).as_ref()
    }

    /// A hash of the value that nobody else can compute.
    pub(crate) fn keyed_hash(&self, secret: &Secret) -> blake3::Hash {
        static PROCESS_KEY: OnceLock<Key> = OnceLock::new();
        let key = self.machine_key().unwrap_or_else(|| PROCESS_KEY.get_or_init(random_key));
        blake3::keyed_hash(&blake3::derive_key("chaperon 1 secret fingerprint", key), &secret.value)
    }

    /// Names a secret, whatever its place and encoding. A vendor's token has the same name on every machine; a value
    /// that could be guessed has one that depends on the machine's key.
    pub fn fingerprint(&self, secret: &Secret) -> String {
        let hash = if secret.is_guessable() {
            self.keyed_hash(secret)
        } else {
            let mut hasher = blake3::Hasher::new_derive_key("chaperon 1 token fingerprint");
            secret.value.split(|&byte| byte == b'\n').for_each(|line| _ = hasher.update(line));
            hasher.finalize()
        };
        hash.to_hex()[..16].to_owned()
    }

    /// Enough for its owner to recognise a secret: its fixed start or its variable's name, and for a long token the
    /// last four characters, which vendors list too. Nothing of a password shows, not even its length.
    pub fn preview(&self, secret: &Secret) -> Redacted {
        let is_long =
            matches!(secret.basis, Basis::NamedFormat | Basis::Format | Basis::Vendor) && secret.value.len() >= 32;
        let end =
            if is_long || &*secret.rule == "aws-access-key-id" { secret.value.len() - 4 } else { secret.value.len() };
        let gap = if secret.label.contains('…') { "" } else { "…" };
        let label = self.redact(&secret.label);
        Redacted(format!("{label}{gap}{}", String::from_utf8_lossy(&secret.value[end..])).into())
    }
}

fn random_key() -> Key {
    let mut key = Key::default();
    getrandom::fill(&mut key).expect("the system gives random bytes");
    key
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scanner").field("custom", &self.custom).finish_non_exhaustive()
    }
}
