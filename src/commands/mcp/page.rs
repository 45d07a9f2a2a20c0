//! Keeps a result small enough for a model's context.

use chaperon_history::recall::Window;
use serde::Serialize;
use serde_json::{Value, json};

/// About 8,000 tokens, which leaves room below the point where hosts cut results off.
const PAGE_BYTES: usize = 24_000;
/// The most characters of one message, and of any other text.
pub const LONGEST_TEXT: usize = 4000;
/// How many items of a list beside the paged one are shown.
const FEW: Window = Window { offset: 0, limit: 10 };

/// The part of `all` that `window` asks for.
pub fn of<T: Serialize>(all: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>, window: Window) -> Value {
    let all = all.into_iter();
    let total = all.len();
    cut(all.skip(window.offset).take(window.limit), window.offset, total)
}

/// The first few of `all`, and their number.
pub fn few<T: Serialize>(all: &[T]) -> Value {
    json!({ "total": all.len(), "items": of(all, FEW)["items"] })
}

/// A page of `items`, which start at `offset` among `total`. It ends early if they are large, but is never empty.
pub fn cut<T: Serialize>(items: impl IntoIterator<Item = T>, offset: usize, total: usize) -> Value {
    let (mut page, mut bytes) = (Vec::new(), 0);
    for mut item in items.into_iter().map(|item| json!(item)) {
        shorten(&mut item);
        bytes += item.to_string().len();
        if bytes > PAGE_BYTES && !page.is_empty() {
            break;
        }
        page.push(item);
    }
    let next = Some(offset + page.len()).filter(|&next| next < total);
    json!({ "total": total, "items": page, "next_offset": next })
}

/// Every text here is masked already, so a cut cannot leave half a secret.
fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
                text.replace_range(end.., "…");
            }
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(members) => members.values_mut().for_each(shorten),
        _ => {}
    }
}
