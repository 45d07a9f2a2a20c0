//! Code in Python, JavaScript and their kin.

mod language;

pub use language::Language;

use crate::Data;
use crate::lower::Lowering;

pub(crate) fn run(_: &mut Lowering, code: &Data, _: Language, _: &[Data], _: &Data, _: bool) -> Data {
    code.obscured()
}
