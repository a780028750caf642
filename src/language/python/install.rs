//! Finding Python, and the folders that belong to its installation.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::run::{HIDES_HOME, PYTHON_NAMES};

/// The data under `share` that libraries read. Outside an environment, the rest of `share` may be the user's own.
const SHARED: [&str; 7] = ["zoneinfo", "fonts", "matplotlib", "locale", "proj", "gdal", "mime"];
const REMEDY: &str = "install Python 3.9 or later, or name it with --python or LABCHECK_PYTHON";

/// The path of the real interpreter. A virtual environment's symlink is not resolved, so the environment applies.
pub fn find(named: Option<&Path>) -> Result<PathBuf, String> {
    let Some(named) = named else {
        let mut found = PYTHON_NAMES.iter().filter_map(|name| which::which(name).ok()).map(behind_launcher);
        let first = found.next().ok_or(format!("there is no Python on PATH; {REMEDY}"))?;
        return first.or_else(|failure| found.find(Result::is_ok).unwrap_or(Err(failure)));
    };
    behind_launcher(
        which::which(named).map_err(|_| format!("there is no Python at {}; {REMEDY}", named.display()))?,
    )
}

/// Asks a launcher, such as a pyenv shim, for the real interpreter: it is slow and needs the user's environment.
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

/// Where `pip install --user` puts packages, when Python could not work that out without `HOME`.
pub fn user_base() -> Option<PathBuf> {
    let default = || Some(std::env::home_dir().filter(|_| HIDES_HOME)?.join(".local"));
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
    let own = |prefix: PathBuf| {
        let is_environment = ["pyvenv.cfg", "conda-meta"].iter().any(|marker| prefix.join(marker).exists());
        let shared = SHARED.map(|name| prefix.join("share").join(if is_environment { "" } else { name }));
        ["lib", "lib64", "fonts", "ssl/cacert.pem"].map(|name| prefix.join(name)).into_iter().chain(shared)
    };
    let users = user_base().map(|base| base.join("lib"));
    let mut folders: Vec<PathBuf> =
        [venv, base, real].into_iter().flatten().flat_map(own).chain(users).collect();
    folders
        .extend(package_folders(&folders).iter().flat_map(|packages| borrowed(packages)).collect::<Vec<_>>());
    // Debian keeps each version's `sitecustomize.py` under /etc.
    let version = python.canonicalize().ok().and_then(|real| Some(Path::new("/etc").join(real.file_name()?)));
    folders.into_iter().chain(config).chain(version).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Each `site-packages` or `dist-packages` among these folders or two levels below a `lib`.
fn package_folders(folders: &[PathBuf]) -> Vec<PathBuf> {
    let is_python = |folder: &PathBuf| {
        folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"))
    };
    let libs = folders.iter().filter(|folder| folder.ends_with("lib") || folder.ends_with("lib64"));
    let below = libs.flat_map(|lib| entries(lib)).filter(is_python);
    let below = below.flat_map(|version| ["site-packages", "dist-packages"].map(|name| version.join(name)));
    below.chain(folders.iter().filter(|folder| folder.ends_with("site-packages")).cloned()).collect()
}

/// Other environments' `site-packages` that a `.pth` file adds, as `uv run --with` does. Editable installs are
/// left out, since one could point at the course and its answers.
fn borrowed(packages: &Path) -> Vec<PathBuf> {
    let lists = entries(packages).filter(|file| file.extension().is_some_and(|ending| ending == "pth"));
    let text: String =
        lists.filter_map(|file| std::fs::read_to_string(file).ok()).map(|text| text + "\n").collect();
    let paths = text.split(['\n', '"', '\'']).map(|word| PathBuf::from(word.trim()));
    paths.filter(|path| path.is_absolute() && path.ends_with("site-packages")).collect()
}

pub fn stamp(python: &Path) -> String {
    let folders = [installation(python), vec![PathBuf::from("/usr/local/lib")]].concat();
    let stamp =
        |path: PathBuf| Some(format!("{} {:?}\n", path.display(), path.metadata().ok()?.modified().ok()?));
    let mut stamps: Vec<String> =
        package_folders(&folders).into_iter().chain([python.to_owned()]).filter_map(stamp).collect();
    stamps.sort();
    stamps.concat()
}
