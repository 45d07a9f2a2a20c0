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
    Cookie,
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

pub(super) fn role(name: &[u8]) -> Option<Role> {
    let mut words = split(name).rev().skip_while(|word| is_listed(SUFFIXES, word));
    let (last, qualifier) = (words.next()?, words.next());
    let is = |list| is_listed(list, last);
    let ends = |list: &str| list.split(' ').any(|end| ends_with(last, end));
    let role = match qualifier {
        _ if ends("password passwd passphrase") || is("dbpass sshpass requirepass storepass keypass") => Role::Password,
        // `PWD` and `OLDPWD` are folders, and `pass` is a verb.
        _ if is("pwd pass") && (qualifier.is_some() || name != b"PWD") => Role::Password,
        _ if is("authorization bearer") => Role::Authorization,
        _ if is("cookie") => Role::Cookie,
        None if is("sig") => Role::Signature,
        _ if ends("apikey secretkey accesskey privatekey authkey authtoken accesstoken apitoken clientsecret") => {
            Role::Credential
        }
        Some(qualifier) if ends("key") && is_listed(CREDENTIAL_KEYS, qualifier) => Role::Credential,
        Some(_) if ends("key") => Role::Key,
        Some(_) if ends("token secret") => Role::Credential,
        _ if ends("token secret") || is("auth credential credentials creds") => Role::Ambiguous,
        _ => return None,
    };
    (!split(name).any(|word| is_listed(HARMLESS, word))).then_some(role)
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
