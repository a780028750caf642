//! R: scripts, R Markdown, Quarto and Jupyter notebooks. `adapter/` is the part that runs in the student's process.

mod install;
mod source;
mod spelling;
mod tokens;

use std::ops::Range;

use include_dir::{Dir, include_dir};
use itertools::Itertools;

use super::{Edit, Image, Interpreters, Language, Names, USUAL_MODULES};
use crate::run::call::{Action, Call, Need};
use crate::run::{Adapter, Runtime};

static ADAPTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/language/r/adapter");

const BOOT: &str = "local(eval(str2expression(Sys.getenv('LABCHECK_BOOT'))))";

const SETTINGS: [(&str, &str); 9] = [
    ("LABCHECK_BOOT", include_str!("boot.R")),
    // The adapter attaches them, once it has kept `utils` from starting a program.
    ("R_DEFAULT_PACKAGES", "NULL"),
    // The adapter turns the compiler on for the student's code alone.
    ("R_ENABLE_JIT", "0"),
    // With room for more objects, loading packages takes fewer garbage collections.
    ("R_NSIZE", "1500k"),
    // Without this R asks another program. It also keeps results the same on every machine, as the locale does.
    ("TZ", "UTC"),
    ("LC_ALL", "C.UTF-8"),
    // The adapter reads R's error messages.
    ("LANGUAGE", "en"),
    ("VROOM_THREADS", "1"),
    ("R_DATATABLE_NUM_THREADS", "1"),
];

/// The packages that come with R itself.
const OWN_PACKAGES: &str =
    "base compiler datasets graphics grDevices grid methods parallel splines stats stats4 tcltk tools utils";

#[derive(Debug)]
pub struct R;

impl Language for R {
    fn runtime(&self, named: &Interpreters) -> Result<Runtime, String> {
        let found = install::find(named.rscript.as_deref())?;
        let files = ADAPTER.files().filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".R")?.to_uppercase();
            Some((format!("LABCHECK_ADAPTER_{name}"), file.contents_utf8()?))
        });
        let files = files.collect_vec();
        let listing = ("LABCHECK_ADAPTER_FILES".to_owned(), files.iter().map(|(name, _)| name).join(" "));
        let own = SETTINGS.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(files);
        let environment = own.map(|(name, value)| (name, value.replace("\r\n", "\n"))).chain([listing]);
        Ok(Runtime {
            name: "R".to_owned(),
            readable: found.readable(),
            arguments: ["--vanilla", "--no-echo", "-e", BOOT].map(String::from).to_vec(),
            environment: environment
                .chain(found.variables)
                .map(|(name, value)| (name, value.into()))
                .collect(),
            adapter: Some(Adapter {
                run: "--args",
                stay_warm: None,
                hash_seed: None,
                translate: Some(spelling::request),
                shares_output: true,
            }),
            path: found.program,
        })
    }

    fn stamp(&self, runtime: &Runtime) -> String {
        install::stamp(runtime)
    }

    fn lacks_module(&self, module: &str) -> String {
        format!(
            "this R cannot load the package {module}; install it, or name an R that has it with --rscript"
        )
    }

    fn modules_in(&self, code: &str) -> Option<Vec<String>> {
        Some(source::packages(code, true))
    }

    fn install(&self, image: &Image<'_>, modules: &[&str]) -> Result<Vec<String>, String> {
        let Image { as_root, .. } = image;
        let apt = "apt-get install --yes --no-install-recommends";
        let mut commands = vec![
            format!("from_apt() {{ {as_root}env DEBIAN_FRONTEND=noninteractive {apt} \"$@\"; }}"),
            format!("{as_root}apt-get update"),
            "from_apt r-base-core r-recommended".to_owned(),
        ];
        let is_wanted =
            |name: &&&str| !USUAL_MODULES.contains(name) && !OWN_PACKAGES.split(' ').contains(*name);
        for name in modules.iter().filter(is_wanted) {
            if !self.is_name(name) {
                return Err(format!("`{name}` cannot be the name of an R package"));
            }
            // The system's build installs in seconds, and CRAN's has to be compiled.
            let cran = format!("install.packages('{name}', repos = 'https://cloud.r-project.org')");
            let debian = name.to_lowercase();
            commands.push(format!(
                "from_apt r-cran-{debian} || {{ from_apt r-base-dev; {as_root}Rscript -e \"{cran}\"; }}"
            ));
            commands.push(format!("Rscript -e 'library({name})'"));
        }
        Ok(commands)
    }

    fn has_plain_results(&self) -> bool {
        true
    }

    fn has_variables(&self) -> bool {
        true
    }

    fn has_only_vectors(&self) -> bool {
        true
    }

    fn is_name(&self, text: &str) -> bool {
        tokens::is_name(text)
    }

    fn edit(&self, starter: &str, code: &str, _: &dyn Fn(&str) -> bool) -> Edit {
        source::edit(starter, code)
    }

    fn definitions<'t>(&self, text: &'t str, name: &str) -> Vec<&'t str> {
        source::definitions(text, name)
    }

    fn need_to_parse(&self, _: &str) -> Option<Need> {
        None
    }

    fn imports_ahead(&self, _: &str, _: bool) -> Vec<&'static str> {
        Vec::new()
    }

    fn import_line(&self, module: &str) -> Option<String> {
        Some(format!("invisible(loadNamespace({}))", spelling::value(&module.into())))
    }

    fn show_call(&self, call: &Call) -> String {
        match &call.action {
            Action::Call => {
                format!("{}({})", call.function, call.args.iter().map(spelling::value).join(", "))
            }
            Action::Evaluate(variables) => {
                let assigned = variables
                    .iter()
                    .map(|(name, value)| format!("{} <- {}\n", spelling::name(name), spelling::value(value)));
                assigned.collect::<String>() + &call.function
            }
            Action::Test { .. } | Action::Assign(_) => call.function.clone(),
        }
    }

    fn markdown_name(&self) -> &'static str {
        "r"
    }

    fn extension(&self) -> &'static str {
        "r"
    }

    fn idle_statement(&self) -> Option<&'static str> {
        Some("invisible()")
    }

    fn blank(&self) -> &'static str {
        source::BLANK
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

    fn imports(&self, code: &str) -> Vec<String> {
        source::packages(code, false).iter().map(|package| format!("library({package})")).collect()
    }
}
