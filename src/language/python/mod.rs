//! Python: scripts, and notebooks through IPython. `adapter/` is the part that runs in the student's process.

mod ahead;
mod install;
mod pip;
mod source;

use std::ops::Range;

use include_dir::{Dir, include_dir};
use itertools::Itertools;

pub use self::pip::pip_install;
use super::{Edit, Image, Interpreters, Language, Names};
use crate::run::call::{Action, Call, Need};
use crate::run::{Adapter, Runtime};
use crate::text::python;
use crate::value::Value;

static ADAPTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/language/python/adapter");

const SETTINGS: [(&str, &str); 5] = [
    // pyarrow's own allocator takes a gigabyte at its first use.
    ("ARROW_DEFAULT_MEMORY_POOL", "system"),
    ("MPLBACKEND", "module://_labcheck.figures"),
    // Otherwise these start a thread for each core.
    ("POLARS_MAX_THREADS", "1"),
    ("NUMEXPR_MAX_THREADS", "1"),
    // With this, scikit-learn's `n_jobs=-1` works in one process.
    ("JOBLIB_MULTIPROCESSING", "0"),
];

#[derive(Debug)]
pub struct Python;

impl Language for Python {
    fn runtime(&self, named: &Interpreters) -> Result<Runtime, String> {
        let path = install::find(named.python.as_deref())?;
        let modules = ADAPTER.files().filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".py")?.to_uppercase();
            Some((format!("LABCHECK_ADAPTER_{name}"), file.contents_utf8()?.into()))
        });
        let settings = SETTINGS.map(|(name, value)| (name.to_owned(), value.into()));
        let user_base = install::user_base().map(|base| ("PYTHONUSERBASE".to_owned(), base.into()));
        Ok(Runtime {
            name: "Python".to_owned(),
            readable: install::installation(&path),
            arguments: ["-B", "-X", "utf8", "-c", include_str!("boot.py")].map(String::from).to_vec(),
            environment: modules.chain(settings).chain(user_base).collect(),
            adapter: Some(Adapter {
                run: "main",
                stay_warm: Some("warm"),
                hash_seed: Some("PYTHONHASHSEED"),
                translate: None,
                shares_output: false,
            }),
            path,
        })
    }

    fn stamp(&self, runtime: &Runtime) -> String {
        install::stamp(&runtime.path)
    }

    fn lacks_module(&self, module: &str) -> String {
        format!("this Python cannot import {module}; install it, or name a Python that has it with --python")
    }

    fn modules_in(&self, _: &str) -> Option<Vec<String>> {
        None
    }

    fn install(&self, image: &Image<'_>, modules: &[&str]) -> Result<Vec<String>, String> {
        // IPython runs notebooks, and nearly every notebook draws a plot.
        pip_install(image, &[modules, &["ipython", "matplotlib"]].concat())
    }

    fn has_variables(&self) -> bool {
        true
    }

    fn has_only_vectors(&self) -> bool {
        false
    }

    fn is_name(&self, text: &str) -> bool {
        text.chars().all(|c| c.is_alphanumeric() || c == '_')
    }

    fn idle_statement(&self) -> Option<&'static str> {
        Some("pass")
    }

    fn has_plain_results(&self) -> bool {
        false
    }

    fn edit(&self, starter: &str, code: &str, is_beside: &dyn Fn(&str) -> bool) -> Edit {
        source::edit(starter, code, is_beside)
    }

    fn definitions<'t>(&self, text: &'t str, function: &str) -> Vec<&'t str> {
        source::definitions(text, function)
    }

    fn need_to_parse(&self, code: &str) -> Option<Need> {
        python::parses(code).then(|| Need::Version("Python".to_owned()))
    }

    fn imports_ahead(&self, code: &str, is_notebook: bool) -> Vec<&'static str> {
        ahead::modules(code, is_notebook)
    }

    fn import_line(&self, module: &str) -> Option<String> {
        Some(format!("import {module}"))
    }

    fn show_call(&self, call: &Call) -> String {
        match &call.action {
            Action::Call => {
                format!("{}({})", call.function, call.args.iter().map(Value::to_python).join(", "))
            }
            Action::Evaluate(variables) => {
                variables.iter().map(|(name, value)| format!("{name} = {}\n", value.to_python())).join("")
                    + &call.function
            }
            Action::Test { .. } | Action::Assign(_) => call.function.clone(),
        }
    }

    fn markdown_name(&self) -> &'static str {
        "python"
    }

    fn extension(&self) -> &'static str {
        "py"
    }

    fn blank(&self) -> &'static str {
        "..."
    }

    fn blanked(&self, statement: &str) -> String {
        source::blanked(statement)
    }

    fn statement_lines(&self, code: &str) -> Vec<Range<usize>> {
        source::statement_lines(code)
    }

    fn names<'t>(&self, code: &'t str) -> Names<'t> {
        source::names(code)
    }

    fn redefine(&self, call: &str, variables: &[&str], result: &str) -> Option<(String, String)> {
        source::redefine(call, variables, result)
    }

    fn imports(&self, code: &str) -> Vec<String> {
        source::imports(code)
    }
}

pub fn for_kernel() -> Vec<(&'static str, &'static str)> {
    let source = |name| Some((name, ADAPTER.get_file(format!("{name}.py"))?.contents_utf8()?));
    ["values", "objects", "expressions"].into_iter().filter_map(source).collect()
}
