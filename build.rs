//! Links the release binary for a quick start on Linux with glibc: statically, and with the hot code in one place.
//!
//! The guard starts before every action, and the dynamic loader would be a third of its run time. The usual
//! `-C target-feature=+crt-static` cannot be set from a manifest, breaks procedural macros when set in
//! `.cargo/config.toml`, and is ignored there by `cargo install --git`. So this puts linker scripts ahead of the
//! shared system libraries that rustc asks for, each of which names the static archive instead.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each library that the standard library links, and the archives that replace it.
const LIBRARIES: [(&str, &str); 3] =
    [("c", "-l:libc.a -l:libgcc_eh.a -lgcc"), ("m", "-l:libm.a"), ("gcc_s", "-l:libgcc_eh.a -lgcc")];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CHAPERON_LINK_DYNAMIC");
    if !wants_static_link() || !["libc.a", "libm.a", "libgcc_eh.a", "rcrt1.o"].into_iter().all(compiler_has) {
        return Ok(());
    }
    let scripts = PathBuf::from(variable("OUT_DIR"));
    for (library, archives) in LIBRARIES {
        fs::write(scripts.join(format!("lib{library}.so")), format!("GROUP({archives})\n"))?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", scripts.display());
    println!("cargo::rustc-link-arg-bins=-static-pie");
    if reads_packed_relocations() {
        // Every start reads the whole table, which this shrinks from most of a megabyte to a few pages.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    if has_default_linker() {
        let script = scripts.join("hot-functions.ld");
        fs::write(&script, hot_functions_first())?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// The kernel maps code 64 KB at a time, so scattered functions cost the hook a tenth of its time and the gateway a
/// third of its memory. A name that is out of date matches nothing, and does no harm.
fn hot_functions_first() -> String {
    let names = include_str!("bench/hot-functions.txt").lines();
    let sections: String = names.flat_map(|name| ["*(.text*.", name, "*)\n"]).collect();
    format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n")
}

/// GNU ld and lld can add to their own layout from a script. mold and gold cannot.
fn has_default_linker() -> bool {
    variable("RUSTC_LINKER").is_empty() && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The scripts are tested on x86-64. Elsewhere, build for a musl target, which is static by itself.
fn wants_static_link() -> bool {
    variable("PROFILE") == "release"
        && [variable("TARGET"), variable("HOST")] == ["x86_64-unknown-linux-gnu"; 2]
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && variable("CHAPERON_LINK_DYNAMIC").is_empty()
}

/// With an older glibc the binary would link, and crash.
fn reads_packed_relocations() -> bool {
    let version = || {
        let output = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
        output.trim().strip_prefix("glibc 2.")?.split('.').next()?.parse::<u32>().ok()
    };
    version().is_some_and(|minor| minor >= 36)
}

/// Some distributions ship the static C library as a package of its own.
fn compiler_has(file: &str) -> bool {
    let compiler = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let output = Command::new(compiler).arg(format!("-print-file-name={file}")).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_absolute())
}
