//! Writes what was typed in the page into the student's own files.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::fields::Slot;
use crate::spec::Pack;
use crate::submission::Submission;
use crate::submission::answers::edit::with_answer;
use crate::submission::answers::{JSON_FILE, TOML_FILE};
use crate::submission::find::Found;
use crate::submission::work::{path_of, trouble};
use crate::text::decode;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// False, with nothing written, if the file no longer says what the page has `seen`.
pub fn save(
    folder: &Path,
    pack: &Pack,
    submission: &Submission<'_>,
    slot: &Slot<'_>,
    text: &str,
    seen: &str,
) -> Result<bool> {
    // Text that was copied from a PDF may hold form feeds and the like.
    let text = &text.replace(|c: char| c.is_control() && !"\n\t".contains(c), " ");
    let now = slot.text(submission);
    if now != seen || now == *text {
        return Ok(now.trim() == text.trim());
    }
    let name = slot.part.file.as_ref().map_or(TOML_FILE, |file| &file.name);
    let found = submission.file(name);
    if let Some(why) = trouble(found) {
        bail!("not saved: {why}");
    }
    let is_in_json =
        slot.answer(submission).filter(|own| !own.is_blank()).and_then(|own| own.location.as_ref());
    let is_in_json = is_in_json.is_some_and(|own| Some(&*own.file) == path_of(submission.file(JSON_FILE)));
    ensure!(!is_in_json, "not saved: this answer is in {JSON_FILE}; change it there");

    let name = path_of(found).unwrap_or(name);
    let path = folder.join(name);
    let bytes = read(&path)?;
    let old = decode(&bytes);
    if matches!(found, Found::File { text, .. } if *text != old) {
        return Ok(false);
    }
    ensure!(
        !encoding_rs::UTF_8.decode(&bytes).2,
        "not saved, since some of {name} would be lost; save it as UTF-8 in your editor"
    );
    let new = match slot.part.file {
        Some(_) => text.to_owned(),
        None => {
            let start = if old.is_empty() { format!("pack = \"{}\"\n", pack.name) } else { old };
            with_answer(&start, pack, &slot.exercise.id, &slot.key(), text).with_context(|| {
                format!("not saved, since {name} gives `{}` twice or is broken near it; correct that in your editor", slot.part.id)
            })?
        }
    };
    let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    let new = if bytes.contains(&b'\r') { new.replace('\n', "\r\n") } else { new };
    replace(&path, &bytes, [mark, &new].concat().as_bytes())
        .with_context(|| format!("not saved, since {name} cannot be written"))
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    std::fs::read(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })
}

/// The file is whole at every moment, and an editor's save while we wrote is kept.
fn replace(path: &Path, old: &[u8], new: &[u8]) -> Result<bool> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    if let Ok(permissions) = path.metadata().map(|own| own.permissions()) {
        ensure!(!permissions.readonly(), "it is read-only");
        file.as_file().set_permissions(permissions)?;
    }
    file.write_all(new)?;
    file.as_file().sync_data()?;
    if read(&path)? != old {
        return Ok(false);
    }
    file.persist(&path)?;
    Ok(true)
}
