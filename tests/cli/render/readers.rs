//! Readers that others wrote, run through Python.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::python;

/// What `expression` gives with `module` imported and `input` in `text`.
pub fn read(module: &str, expression: &str, input: &str) -> Value {
    let script = format!(
        "import json, sys, {module}\ntext = sys.stdin.buffer.read()\nprint(json.dumps({expression}))"
    );
    let mut child = Command::new(python())
        .args(["-c", &script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{module} refused the input");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The names of the elements that a browser's parser finds in a page.
pub fn elements(page: &str) -> Value {
    read(
        "html5lib",
        "sorted({e.tag for e in html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(text.decode()).iter()})",
        page,
    )
}
