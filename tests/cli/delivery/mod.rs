//! Getting labcheck and its reports to where they are used: files, platforms, shells and notebooks.

mod command_line;
mod formats;
#[cfg(target_os = "linux")]
mod gradescope;
mod notebook;
mod platforms;
mod workflows;

use serde_json::Value;

use crate::support::Folder;

/// Five of G15.01's eight automatic points, on the textbook numbers.
const ANSWERS: &str = "[G15.01]\nmean = 1\nscale = 1\ntransformed = 5\nexplanation = \"It leaks.\"\n";

fn attempt() -> Folder {
    Folder::with(&[("hw/answers.toml", ANSWERS)])
}

fn json_in(folder: &Folder, name: &str) -> Value {
    serde_json::from_str(&folder.read(name)).unwrap()
}

/// The header of a static Linux program, which any system can export.
fn linux_header(machine: u8) -> Vec<u8> {
    let mut header = [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 57]].concat();
    header[18] = machine;
    header
}

const X86_64: u8 = 62;
