//! Every built-in rule against examples that are generated from it.

use chaperon_secrets::{Kind, Scanner, samples};
use fastrand::Rng;

#[test]
fn every_form_of_every_kind_is_found_as_that_kind() {
    let (scanner, mut rng) = (Scanner::built_in(), Rng::with_seed(1));
    let mut wrong = Vec::new();
    for kind in Kind::all() {
        let forms: Vec<_> = (0..5).flat_map(|_| samples::every_form(kind, &mut rng)).collect();
        assert!(!forms.is_empty(), "{} has no example", kind.id());
        for sample in forms {
            let found = scanner.find(format!("then use {sample} for that").as_bytes());
            if !matches!(&found[..], [only] if &*only.rule == kind.id() && only.severity == kind.severity()) {
                wrong.push(format!("{}: {sample} gave {found:?}", kind.id()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
