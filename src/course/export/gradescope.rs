//! A Gradescope autograder, and the facts that Gradescope hands it.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;
use serde_json::Value;
use zip::write::SimpleFileOptions;

use super::{fill, install_modules, quoted};
use crate::language::Image;
use crate::spec::Pack;

const SECRET_FILE: &str = "hidden-seed";
const MAX_SECRET_BYTES: u64 = 4_096;

/// The zip to upload. `program` is labcheck for Linux, and `secret` seeds the hidden cases.
pub fn autograder(pack: &Pack, variants: bool, program: &[u8], secret: &str) -> Result<Vec<u8>> {
    let options = quoted(["--pack", &pack.name].into_iter().chain(variants.then_some("--variants")))?;
    let modules = install_modules(&Image { python: "\"$root/python/bin/python\"", as_root: "" }, pack)?;
    let setup = fill(include_str!("templates/setup.sh"), &[("INSTALL_MODULES", &modules)]);
    let run = fill(include_str!("templates/run_autograder"), &[("OPTIONS", &options)]);

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, bytes: &[u8], mode| {
        zip.start_file(path, SimpleFileOptions::default().system(zip::System::Unix).unix_permissions(mode))?;
        anyhow::Ok(zip.write_all(bytes)?)
    };
    add("setup.sh", setup.as_bytes(), 0o755)?;
    add("run_autograder", run.as_bytes(), 0o755)?;
    add("labcheck", program, 0o755)?;
    add(SECRET_FILE, secret.as_bytes(), 0o600)?;
    for (path, bytes) in pack.sources.iter().unique_by(|(path, _)| path) {
        add(&format!("course/{path}"), bytes, 0o644)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The secret of the autograder at `path`, so that regrades repeat; a new one if nothing is there.
pub fn secret(path: &Path) -> Result<String> {
    if !path.exists() {
        return Ok(crate::reference::random::secret(2)? + "\n");
    }
    let read = || {
        let mut zip = zip::ZipArchive::new(File::open(path)?)?;
        anyhow::Ok(std::io::read_to_string(zip.by_name(SECRET_FILE)?.take(MAX_SECRET_BYTES))?)
    };
    read().map_err(|_| {
        anyhow!("{} is there already, and is no autograder of labcheck's; give another --out", path.display())
    })
}

/// The ids of whoever submitted, from `submission_metadata.json`: their emails, and then their student numbers.
pub fn submitters(metadata: &Path) -> Result<Vec<String>> {
    let read = || anyhow::Ok(serde_json::from_slice::<Value>(&std::fs::read(metadata)?)?);
    let metadata = read().with_context(|| format!("cannot read {}", metadata.display()))?;
    let users = metadata["users"].as_array().map(Vec::as_slice).unwrap_or_default();
    let ids = ["email", "sid"].into_iter().flat_map(|key| users.iter().map(move |user| &user[key]));
    let ids = ids.filter_map(|id| match id {
        Value::String(id) => Some(id.trim().to_lowercase()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    });
    Ok(ids.filter(|id| !id.is_empty()).collect())
}
