//! What a variable's name says about its value.

use crate::text::is_listed;

/// What a name announces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Password,
    /// A credential beyond doubt, such as `api_key`.
    Credential,
    /// A word with other meanings too, such as `token` by itself.
    Ambiguous,
    /// Some key, which is a credential only if the name is a vendor's.
    Key,
    Authorization,
    /// The `sig` of a signed link.
    Signature,
}

/// Words after the telling one that leave its meaning alone.
const SUFFIXES: &str = "prod production live staging stage dev value base b64 base64 hex str string old new primary \
    secondary plain plaintext raw data v";
/// Words that make a key or a token harmless.
const HARMLESS: &str = "public pub publishable anon site page next prev previous continuation pagination cursor sync \
    csrf xsrf antiforgery verification idempotency cache cancel cancellation lock resume progress change hashed hash \
    encrypted example sample test fake dummy mock expected invalid wrong bad gpg partition sort row object s3 eos bos";
const HARMLESS_IN_PROSE: &str = "public publishable page continuation pagination csrf example sample test fake dummy";
/// Words after the telling one that make the value something about a secret.
const PROPERTIES: &str = "id ids uuid guid name names file path dir url uri endpoint arn ref type kind header prefix \
    suffix pattern regex format chars charset alphabet length len size version hash digest sha checksum fingerprint \
    salt iv nonce address addr mint program contract account owner issuer audience label marker oid";
const CREDENTIAL_KEYS: &str = "api secret access private priv auth encryption signing master license licence app \
    application client service admin account shared subscription consumer deploy role write ingest webhook hmac jwt";

/// The words of `camelCase`, `snake_case` and `kebab-case` names, without digits at their ends.
fn split(name: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let parts = name.split(|byte| !byte.is_ascii_alphanumeric());
    let words = parts.flat_map(|part| part.chunk_by(|a, b| a.is_ascii_uppercase() || !b.is_ascii_uppercase()));
    words.filter(|word| !word.iter().all(u8::is_ascii_digit))
}

fn ends_with(word: &[u8], end: &str) -> bool {
    let word = &word[..word.len() - word.iter().rev().take_while(|byte| byte.is_ascii_digit()).count()];
    word.len() >= end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
}

/// The words of `name` from the last that matters, backwards.
fn telling_words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    split(name).rev().skip_while(|word| is_listed(SUFFIXES, word))
}

/// `spoken` is the word before the name, if a space parts them.
pub(super) fn role(name: &[u8], spoken: &[u8]) -> Option<Role> {
    let mut words = telling_words(name);
    let (last, qualifier) = (words.next()?, words.next());
    let role = match qualifier {
        // The shell's own variable holds a folder.
        None if name == b"PWD" => return None,
        None => role_of(last, Some(spoken).filter(|word| is_listed(CREDENTIAL_KEYS, word)))?,
        Some(_) => role_of(last, qualifier).or_else(|| inner_role(name))?,
    };
    (!split(name).any(|word| is_listed(HARMLESS, word)) && !is_listed(HARMLESS_IN_PROSE, spoken)).then_some(role)
}

fn role_of(word: &[u8], qualifier: Option<&[u8]>) -> Option<Role> {
    let is = |list| is_listed(list, word);
    let ends = |list: &str| list.split(' ').any(|end| ends_with(word, end));
    Some(match qualifier {
        _ if ends("password passwd passphrase") || is("pwd pass dbpass sshpass requirepass storepass keypass") => {
            Role::Password
        }
        _ if is("authorization bearer") => Role::Authorization,
        None if is("sig") => Role::Signature,
        _ if ends("apikey secretkey accesskey privatekey authkey authtoken accesstoken apitoken clientsecret") => {
            Role::Credential
        }
        Some(qualifier) if ends("key") && is_listed(CREDENTIAL_KEYS, qualifier) => Role::Credential,
        _ if ends("key") => Role::Key,
        Some(_) if ends("token secret") => Role::Credential,
        _ if ends("token secret") || is("auth credential credentials creds pat") => Role::Ambiguous,
        _ => return None,
    })
}

/// The role of a variable such as `API_KEY_BILLING`, whose last words say what it is for.
fn inner_role(name: &[u8]) -> Option<Role> {
    let words = Vec::from_iter(is_shouted(name).then(|| split(name))?);
    let mut indexes = (0..words.len()).rev().take_while(|&index| !is_listed(PROPERTIES, words[index]));
    let is_telling = |index: usize| {
        let role = role_of(words[index], index.checked_sub(1).map(|before| words[before]));
        matches!(role, Some(Role::Credential | Role::Password)) || is_listed("secret token", words[index])
    };
    indexes.any(is_telling).then_some(Role::Credential)
}

/// Whether the last word of `name` that matters is `word`.
pub(super) fn ends_in_word(name: &[u8], word: &str) -> bool {
    telling_words(name).next().is_some_and(|last| last.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `name` is written as environment variables are.
pub(super) fn is_shouted(name: &[u8]) -> bool {
    !name.iter().any(u8::is_ascii_lowercase)
}

/// Whether some words in a row of `name` spell `vendor`.
pub(super) fn mentions(name: &[u8]) -> impl Fn(&str) -> bool {
    let (mut letters, mut starts) = (Vec::new(), Vec::new());
    for word in split(name) {
        starts.push(letters.len());
        letters.extend(word.to_ascii_lowercase());
    }
    move |vendor| starts.iter().any(|&start| letters[start..].starts_with(vendor.as_bytes()))
}
