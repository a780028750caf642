//! Readers that others wrote, run through Python.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// What `expression` gives with `module` imported and `input` in `text`; `None` if the module is absent.
pub fn read(module: &str, expression: &str, input: &str) -> Option<Value> {
    let python = std::env::var_os("LABCHECK_PYTHON").unwrap_or("python3".into());
    if !Command::new(&python)
        .args(["-c", &format!("import {module}")])
        .output()
        .is_ok_and(|o| o.status.success())
    {
        assert!(std::env::var_os("LABCHECK_TEST_ALL").is_none(), "{module} is not installed");
        eprintln!("skipped: {module} is not installed");
        return None;
    }
    let script = format!(
        "import json, sys, {module}\ntext = sys.stdin.buffer.read()\nprint(json.dumps({expression}))"
    );
    let mut child = Command::new(python)
        .args(["-c", &script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{module} refused the input");
    Some(serde_json::from_slice(&output.stdout).unwrap())
}

/// The names of the elements that a browser's parser finds in a page.
pub fn elements(page: &str) -> Option<Value> {
    read(
        "html5lib",
        "sorted({e.tag for e in html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(text.decode()).iter()})",
        page,
    )
}
