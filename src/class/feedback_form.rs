//! Canvas hands feedback back under the name of the student's own upload, so it must be of that type.

/// The file type in which feedback is written, in order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Page,
    /// The student's notebook, with a cell on top.
    Notebook,
    /// A zip that holds the page.
    Zip,
    /// The feedback as comment lines with this prefix, above the student's own text.
    Comments(&'static str),
    Json,
    /// A type that we cannot write, such as PDF.
    Unwritable,
}

/// The form that feedback needs in order to open under this file name.
pub fn of(name: &str) -> Form {
    match &*crate::text::extension(name) {
        "html" | "htm" => Form::Page,
        "ipynb" => Form::Notebook,
        "zip" => Form::Zip,
        "toml" | "py" | "r" | "pl" | "jl" | "rb" | "sh" | "yml" | "yaml" | "txt" | "csv" => {
            Form::Comments("# ")
        }
        "sql" => Form::Comments("-- "),
        "c" | "cpp" | "go" | "java" | "js" | "rs" | "ts" => Form::Comments("// "),
        "md" | "rmd" | "qmd" => Form::Comments(">     "),
        "json" | "jsonl" => Form::Json,
        _ => Form::Unwritable,
    }
}
