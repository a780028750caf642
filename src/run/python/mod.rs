//! Finding Python, and the command lines that start our adapter in it.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::platform;

pub const ADAPTER: &str = include_str!("adapter.py");
pub const PLAIN: &str = include_str!("plain.py");

const REMEDY: &str = "install Python 3.9 or later, or name it with --python or LABCHECK_PYTHON";

/// The interpreter's own executable. In a virtual environment that is a link, which is kept.
pub fn find(named: Option<&Path>) -> Result<PathBuf, String> {
    let Some(named) = named else {
        let mut found =
            platform::PYTHON_NAMES.iter().filter_map(|name| which::which(name).ok()).map(behind_launcher);
        let first = found.next().ok_or(format!("there is no Python on PATH; {REMEDY}"))?;
        return first.or_else(|failure| found.find(Result::is_ok).unwrap_or(Err(failure)));
    };
    behind_launcher(
        which::which(named).map_err(|_| format!("there is no Python at {}; {REMEDY}", named.display()))?,
    )
}

/// A launcher, such as a pyenv shim, needs the user's environment and is slow, so it is asked once.
fn behind_launcher(path: PathBuf) -> Result<PathBuf, String> {
    let path = std::path::absolute(&path).unwrap_or(path);
    let mut start = [0; 2];
    let is_binary = std::fs::File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && &start != b"#!";
    let real = path.canonicalize().unwrap_or_default();
    if is_binary && real.file_name().and_then(OsStr::to_str).is_some_and(|name| name.starts_with("python")) {
        return Ok(path);
    }
    let mut ask = Command::new(&path);
    let output = ask
        .args(["-I", "-X", "utf8", "-c", "import sys; print(sys.executable)"])
        .stdin(Stdio::null())
        .output();
    let answer = output.map(|output| PathBuf::from(String::from_utf8_lossy(&output.stdout).trim()));
    answer
        .ok()
        .filter(|answer| answer.is_file())
        .ok_or(format!("{} does not run as Python; {REMEDY}", path.display()))
}

/// Sets up a command that runs Python source, under one of two hash seeds.
pub fn configure(command: &mut Command, process: usize, source: &str) {
    command.args(["-B", "-X", "utf8", "-c", source]).env("PYTHONHASHSEED", (process + 1).to_string());
    // Each BLAS thread reserves address space, which is limited.
    command.envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"].map(|name| (name, "1")));
    command.env("MPLBACKEND", "Agg").envs(user_base().map(|base| ("PYTHONUSERBASE", base)));
}

/// Where `pip install --user` puts packages, when Python could not work that out without `HOME`.
fn user_base() -> Option<PathBuf> {
    let default = || Some(std::env::home_dir().filter(|_| platform::HIDES_HOME)?.join(".local"));
    std::env::var_os("PYTHONUSERBASE").map(PathBuf::from).or_else(default)
}

/// The folders of libraries that belong to this interpreter: a virtual environment's, those of the
/// installation behind it, and the user's own.
pub fn installation(python: &Path) -> Vec<PathBuf> {
    let prefix = |executable: &Path| Some(executable.parent()?.parent()?.to_owned());
    let venv = prefix(python).filter(|prefix| prefix.join("pyvenv.cfg").is_file());
    let config = venv.as_ref().map(|venv| venv.join("pyvenv.cfg"));
    let settings =
        config.as_ref().and_then(|config| std::fs::read_to_string(config).ok()).unwrap_or_default();
    let home = settings.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "home");
    let base = home.and_then(|(_, home)| Some(Path::new(home.trim()).parent()?.to_owned()));
    let real = python.canonicalize().ok().and_then(|real| prefix(&real));
    let libraries = [venv, base, real]
        .into_iter()
        .flatten()
        .flat_map(|prefix| ["lib", "lib64"].map(|lib| prefix.join(lib)));
    let users = user_base().map(|base| base.join("lib"));
    libraries.chain(users).chain(config).chain([python.to_owned()]).collect()
}

/// Changes when the interpreter is replaced, or a package is installed into it or removed.
pub fn stamp(python: &Path) -> String {
    let versions = |lib: PathBuf| lib.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let libraries =
        installation(python).into_iter().chain([PathBuf::from("/usr/local/lib")]).flat_map(versions);
    let packages =
        libraries.flat_map(|version| ["site-packages", "dist-packages"].map(|name| version.join(name)));
    let stamp =
        |path: PathBuf| Some(format!("{} {:?}\n", path.display(), path.metadata().ok()?.modified().ok()?));
    let mut stamps: Vec<String> = packages.chain([python.to_owned()]).filter_map(stamp).collect();
    stamps.sort();
    stamps.concat()
}
