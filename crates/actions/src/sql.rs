//! SQL statements.

use crate::lower::Lowering;
use crate::{Data, Hazard};

pub(crate) fn run(lowering: &mut Lowering, code: &Data) -> Data {
    if crate::words::fits("drop *", code) {
        lowering.hazard(Hazard::Database, "DROP");
    }
    Data::unknown()
}
