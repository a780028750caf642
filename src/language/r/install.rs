//! Finding R, and the folders that belong to its installation.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::run::Runtime;

const REMEDY: &str = "install R 4.1 or later, or name its Rscript with --rscript or LABCHECK_RSCRIPT";
const ASK: &str = "eval(str2expression(Sys.getenv('LABCHECK_ASK')))";
/// The variables that name folders which R reads.
const FOLDERS: [&str; 5] = ["R_HOME", "R_LIBS", "R_SHARE_DIR", "R_DOC_DIR", "LD_LIBRARY_PATH"];

pub struct Installation {
    /// R's own binary. `Rscript` and `R` start it through other programs, which the sandbox would refuse.
    pub program: PathBuf,
    /// What those would have set for it.
    pub variables: Vec<(String, String)>,
    home: PathBuf,
}

pub fn find(named: Option<&Path>) -> Result<Installation, String> {
    let rscript = match named {
        None => which::which("Rscript").map_err(|_| format!("there is no Rscript on PATH; {REMEDY}"))?,
        Some(named) => which::which(named)
            .map_err(|_| format!("there is no Rscript at {}; {REMEDY}", named.display()))?,
    };
    let rscript = std::path::absolute(&rscript).unwrap_or(rscript);
    let broken = |detail: &str| format!("{} does not run as Rscript{detail}; {REMEDY}", rscript.display());
    let mut ask = Command::new(&rscript);
    ask.args(["--default-packages=NULL", "--no-init-file", "-e", ASK]).stdin(Stdio::null());
    ask.env("LABCHECK_ASK", include_str!("describe.R").replace("\r\n", "\n")).env("R_ENABLE_JIT", "0");
    // This run is outside the sandbox, and R reads a `.Renviron` in its folder, which must not be a student's.
    ask.current_dir(rscript.parent().unwrap_or(&rscript));
    let output = ask.output().map_err(|error| broken(&format!(" ({error})")))?;
    let answer = String::from_utf8_lossy(&output.stdout);
    let facts = || answer.lines().filter_map(|line| line.strip_prefix("labcheck ")?.split_once('='));
    let fact = |name: &str| facts().find(|(own, _)| *own == name).map(|(_, value)| value);
    if let Some(version) = fact("old") {
        return Err(format!("{} is {version}; {REMEDY}", rscript.display()));
    }
    let Some((home, bin)) = fact("R_HOME").zip(fact("bin")) else {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(broken(&said.lines().next().map(|line| format!(" ({line})")).unwrap_or_default()));
    };
    let program = ["exec/R", "Rterm.exe"].map(|name| Path::new(bin).join(name));
    let program = program.into_iter().find(|path| path.is_file());
    let variables = facts().filter(|(name, _)| name.starts_with(char::is_uppercase));
    Ok(Installation {
        program: program.ok_or_else(|| format!("R's own program is not in {bin}; {REMEDY}"))?,
        variables: variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        home: home.into(),
    })
}

impl Installation {
    pub fn readable(&self) -> Vec<PathBuf> {
        let named = self.variables.iter().filter(|(name, _)| FOLDERS.contains(&name.as_str()));
        let named =
            named.flat_map(|(_, paths)| std::env::split_paths(paths)).filter(|path| path.is_absolute());
        // Debian keeps R's settings under /etc, and links to them.
        let settings =
            self.home.join("etc").read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let conda = self.home.ancestors().nth(2).filter(|prefix| prefix.join("conda-meta").is_dir());
        let conda = conda
            .into_iter()
            .flat_map(|prefix| ["lib", "share", "fonts", "etc/fonts"].map(|own| prefix.join(own)));
        named.chain(settings).chain(conda).collect()
    }
}

/// Installing, updating or removing a package changes its library's folder.
pub fn stamp(runtime: &Runtime) -> String {
    let libraries = runtime.environment.iter().filter(|(name, _)| name == "R_LIBS");
    let paths = libraries.flat_map(|(_, paths)| std::env::split_paths(paths)).chain([runtime.path.clone()]);
    let stamp =
        |path: PathBuf| Some(format!("{} {:?}\n", path.display(), path.metadata().ok()?.modified().ok()?));
    paths.filter_map(stamp).collect()
}
