//! Starts students' programs, with the guards that this machine and the user's settings allow.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::platform::{self, Access, Limits, Sandbox, Started, Warm};
use super::python;
use super::scratch::Scratch;
use crate::report::Protection;

/// What to do about isolating students' code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// Leave code ungraded rather than run it without isolation.
    #[default]
    Required,
    /// Isolate as far as the system allows: for one's own work.
    IfAvailable,
    /// Use the limits alone.
    Off,
}

pub struct RunSettings {
    pub python: Option<PathBuf>,
    pub isolation: Isolation,
    pub run_as: Option<u32>,
    pub keep_warm: bool,
    pub private: Vec<PathBuf>,
    pub call_time: Duration,
    pub import_time: Duration,
    pub memory_bytes: u64,
}

/// A student's program, ready to be put in a scratch folder.
#[derive(Default)]
pub struct Program<'a> {
    pub files: Vec<(String, Vec<u8>)>,
    /// The Python module to import, unless there is a command.
    pub module: &'a str,
    pub command: Option<&'a [String]>,
    pub readable: &'a [String],
}

/// Modules worth importing once for a whole class, each with what brings in all that labs use of it.
const WORTH_WARMING: [(&str, &str); 2] = [("numpy", "numpy numpy.random"), ("pandas", "pandas")];

type WarmPythons = HashMap<(usize, String), Option<Arc<Warm>>>;

/// Nothing is looked for or started until there is code to run.
pub struct Runner {
    pub(super) settings: RunSettings,
    sandbox: OnceLock<Sandbox>,
    python: OnceLock<Result<Executable, String>>,
    warm: Mutex<WarmPythons>,
}

/// A program, and all that it needs to read.
struct Executable {
    path: PathBuf,
    readable: Vec<PathBuf>,
}

impl Runner {
    pub fn new(settings: RunSettings) -> Self {
        Self { settings, sandbox: OnceLock::new(), python: OnceLock::new(), warm: Mutex::default() }
    }

    fn sandbox(&self) -> &Sandbox {
        let is_off = self.settings.isolation == Isolation::Off;
        self.sandbox.get_or_init(|| if is_off { Sandbox::default() } else { Sandbox::available() })
    }

    fn limits(&self) -> Limits {
        let user = self.settings.run_as.filter(|_| !self.sandbox().isolates());
        Limits { memory_bytes: self.settings.memory_bytes, user }
    }

    pub fn protections(&self) -> Vec<Protection> {
        let mut protections = vec![Protection::Time, Protection::Output, Protection::Environment];
        protections.extend(platform::LIMITS_MEMORY.then_some(Protection::Memory));
        protections.extend(self.sandbox().protections());
        protections.extend(self.limits().user.map(|_| Protection::User));
        protections
    }

    /// Changes whenever the same code might run differently.
    pub fn stamp(&self) -> String {
        let python = self.python().map_or_else(Clone::clone, |python| python::stamp(&python.path));
        format!("{:?} {:?} {python}", self.settings.isolation, self.protections())
    }

    fn python(&self) -> Result<&Executable, &String> {
        let find = || {
            let path = python::find(self.settings.python.as_deref())?;
            self.executable([python::installation(&path), platform::system_libraries(false)].concat(), path)
        };
        self.python.get_or_init(find).as_ref()
    }

    fn executable(&self, readable: Vec<PathBuf>, path: PathBuf) -> Result<Executable, String> {
        let mut readable: Vec<PathBuf> =
            readable.iter().filter_map(|path| path.canonicalize().ok()).collect();
        readable.sort();
        readable.dedup_by(|inner, outer| inner.starts_with(outer));
        let temporary = std::env::temp_dir();
        let private = self.settings.private.iter().chain([&temporary]).filter(|_| self.sandbox().isolates());
        for private in private.filter_map(|folder| folder.canonicalize().ok()) {
            if let Some(open) = readable.iter().find(|open| private.starts_with(open)) {
                let (private, open) = (private.display(), open.display());
                return Err(format!(
                    "{private} lies inside {open}, which student code must be able to read; move it"
                ));
            }
        }
        Ok(Executable { path, readable })
    }

    /// Starts the program in a new scratch folder. Each value of `process` has its own hash seed.
    pub(super) fn start(&self, program: &Program<'_>, process: usize) -> Result<(Started, Scratch), String> {
        let is_guarded = self.sandbox().isolates() || self.limits().user.is_some();
        if self.settings.isolation == Isolation::Required && !is_guarded {
            return Err(
                "this system cannot isolate student code, which takes Linux 5.13 or later with Landlock; \
                use a Linux host, WSL or a container, or pass --no-sandbox to run the code without isolation"
                    .to_owned(),
            );
        }
        let scratch = Scratch::new(&program.files, self.limits().user).map_err(|error| {
            format!("cannot make a scratch folder in {}: {error}", std::env::temp_dir().display())
        })?;
        let started = match program.command {
            Some(words) => self.start_command(words, program.readable, scratch.path())?,
            None => self.start_python(program, process, scratch.path())?,
        };
        Ok((started, scratch))
    }

    fn start_command(
        &self,
        words: &[String],
        readable: &[String],
        scratch: &Path,
    ) -> Result<Started, String> {
        let found = which::which(&words[0]).and_then(|path| path.canonicalize().or(Ok(path)));
        let path = found.map_err(|_| {
            format!("the lab needs the program `{}`, which is not on PATH; install it", words[0])
        })?;
        let own = path
            .ancestors()
            .nth(2)
            .into_iter()
            .flat_map(|prefix| ["lib", "lib64"].map(|lib| prefix.join(lib)));
        let readable = own.chain([path.clone()]).chain(readable.iter().map(PathBuf::from));
        let executable = self.executable(readable.chain(platform::system_libraries(true)).collect(), path)?;
        let mut command = self.command(&executable.path, scratch);
        command.args(&words[1..]).stderr(Stdio::null());
        self.spawn(command, &executable, scratch)
    }

    fn start_python(&self, program: &Program<'_>, process: usize, scratch: &Path) -> Result<Started, String> {
        let python = self.python()?;
        if let Some(started) = self.fork_warm(python, program, process, scratch) {
            return Ok(started);
        }
        let mut command = self.command(&python.path, scratch);
        python::configure(command.arg("-S"), process, python::ADAPTER);
        command.args([program.module, python::PLAIN]).stderr(Stdio::piped());
        self.spawn(command, python, scratch)
    }

    /// `None` if there is no warm Python, say for want of `ctypes`; a new one does the same, only slower.
    fn fork_warm(
        &self,
        python: &Executable,
        program: &Program<'_>,
        process: usize,
        scratch: &Path,
    ) -> Option<Started> {
        if !self.settings.keep_warm || !self.sandbox().isolates() {
            return None;
        }
        let sources = || program.files.iter().filter(|(name, _)| name.ends_with(".py"));
        let is_used =
            |module: &str| sources().any(|(_, source)| String::from_utf8_lossy(source).contains(module));
        let used = WORTH_WARMING.iter().filter(|(module, _)| is_used(module)).map(|(_, imports)| *imports);
        let ahead = ["random math"].into_iter().chain(used).collect::<Vec<_>>().join(" ");
        let command = |source: &str| {
            let mut command = self.command(&python.path, Path::new("/"));
            python::configure(&mut command, process, source);
            command
        };
        let start = || Warm::start(command, &[&ahead, python::ADAPTER, python::PLAIN]).ok().map(Arc::new);
        let pythons = || self.warm.lock().unwrap_or_else(PoisonError::into_inner);
        let warm = pythons().entry((process, ahead.clone())).or_insert_with(start).clone()?;
        let forked = warm.fork(program.module, &Access { readable: &python.readable, scratch });
        forked.inspect_err(|_| drop(pythons().insert((process, ahead.clone()), None))).ok()
    }

    fn command(&self, path: &Path, folder: &Path) -> Command {
        let mut command = Command::new(path);
        command.env_clear().current_dir(folder).envs(["HOME", "TMPDIR", "TEMP"].map(|name| (name, folder)));
        command.envs(
            platform::INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        platform::limit(&mut command, self.limits());
        command
    }

    fn spawn(
        &self,
        mut command: Command,
        executable: &Executable,
        scratch: &Path,
    ) -> Result<Started, String> {
        let failed = |error: io::Error| format!("cannot start {}: {error}", executable.path.display());
        self.sandbox()
            .confine(&mut command, &Access { readable: &executable.readable, scratch })
            .map_err(failed)?;
        platform::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()), self.limits()).map_err(failed)
    }
}
