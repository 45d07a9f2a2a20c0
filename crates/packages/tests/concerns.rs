//! Model-labelled names that must and must not be questioned.

use std::assert_matches;

use chaperon_packages::Ecosystem::{Cargo, Npm, PyPi};
use chaperon_packages::{Concern, Ecosystem, Spec};

fn concern(ecosystem: Ecosystem, text: &str) -> Option<Concern> {
    Spec::parse(ecosystem, text).expect(text).concern()
}

#[test]
fn slips_name_the_package_that_was_meant() {
    let cases = [
        (Npm, "lodahs:lodash axois:axios expresss:express mongose:mongoose crossenv:cross-env electorn:electron"),
        (Npm, "raect:react chalck:chalk dotnev:dotenv momnet:moment webpak:webpack nodemailler:nodemailer"),
        (
            Npm,
            "loadsh:lodash puppeter:puppeteer jquerry:jquery reactdom:react-dom tailwindcs:tailwindcss eslnit:eslint",
        ),
        (Npm, "react-dom-router:react-router-dom"),
        (Cargo, "regx:regex"),
        (Npm, "@tpyes/node:@types/node @modelcontextprotocl/server-x:@modelcontextprotocol/server-x"),
        (PyPi, "reqeusts:requests colourama:colorama urlib3:urllib3 matplotlip:matplotlib jeIlyfish:jellyfish"),
        (PyPi, "nunpy:numpy djnago:django beautifulsop4:beautifulsoup4 tensorflwo:tensorflow scikit_lean:scikit-learn"),
        (PyPi, "flaks:flask pandsa:pandas setup-tools:setuptools crpytography:cryptography selenuim:selenium"),
        (Cargo, "rustdecimal:rust-decimal ripgerp:ripgrep serde_jsno:serde-json tokoi:tokio reqwets:reqwest"),
    ];
    for (ecosystem, pairs) in cases {
        for (typed, meant) in pairs.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!(concern(ecosystem, typed), Some(Concern::Typosquat { meant: meant.into() }), "{typed}");
        }
    }
}

#[test]
fn honest_neighbours_and_private_names_pass() {
    let cases = [
        (Npm, "preact oxlint react@19 nuxt vuex @types/lodahs @acme/core my-company-utils axios@1.14.0 chalk@^5.6.1"),
        (PyPi, "scapy psycopg httpx Flask_SQLAlchemy ruamel.yaml uvicorn[standard]>=0.30 litellm mcp-server-git"),
        (Cargo, "serde_json rust_decimal axum sqlx cargo-nextest tokio@1"),
    ];
    for (ecosystem, names) in cases {
        for name in names.split(' ') {
            assert_eq!(concern(ecosystem, name), None, "{name}");
        }
    }
}

#[test]
fn advisories_cover_their_releases_only() {
    assert_matches!(concern(Npm, "http@npm:axios@1.14.1"), Some(Concern::Malicious { .. }));
    assert_matches!(concern(PyPi, "LiteLLM[proxy] == 1.82.8"), Some(Concern::Malicious { .. }));
    assert_matches!(concern(Npm, "mcp-remote@0.1.9"), Some(Concern::Vulnerable { .. }));
    assert_eq!(concern(Npm, "mcp-remote@0.1.16"), None);
    assert_eq!(concern(Npm, "mcp-remote@latest"), None);
}

#[test]
fn only_one_release_is_a_pin() {
    let pinned = |ecosystem, text| Spec::parse(ecosystem, text).unwrap().is_pinned();
    assert!(pinned(Npm, "@a/b@1.2.3-rc.1") && pinned(PyPi, "a==1.2") && pinned(PyPi, "a@2025.1.14"));
    for loose in ["a", "a@latest", "a@1", "a@1.2", "a@^1.2.3", "a@1.2.x"] {
        assert!(!pinned(Npm, loose), "{loose}");
    }
    assert!(!pinned(PyPi, "a>=1.2") && !pinned(PyPi, "a==1.*"));
}

#[test]
fn paths_and_urls_are_not_registry_packages() {
    for text in
        [".", "./a", "../a", "/a", "user/repo", "git+https://example.com/a", "a@file:../a", "a-1.0.tgz", "$A", ""]
    {
        assert_eq!(Spec::parse(Npm, text), None, "{text}");
    }
}
