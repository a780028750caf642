//! Starts students' programs, with the guards that this machine and the user's settings allow.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::lock::locked;
use super::platform::{self, Access, Limits, Sandbox, Started, Warm};
use super::program::{Program, Runtime};
use super::scratch::{self, Scratch};
use crate::report::Protection;

/// The variables that every program gets.
const SETTINGS: [(&str, &str); 5] = [
    ("USER", "student"),
    // Students are graded side by side, so each gets one core.
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
    // MKL's OpenMP aborts when it is refused a core of its choice.
    ("KMP_AFFINITY", "disabled"),
];

/// Whether students' code must run in the sandbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// Leave code ungraded rather than run it without isolation.
    #[default]
    Required,
    /// Isolate as far as the system allows: for one's own work.
    IfAvailable,
    /// No sandbox, only the limits on time and resources.
    Off,
}

pub struct RunSettings {
    pub isolation: Isolation,
    pub run_as: Option<u32>,
    pub keep_warm: bool,
    /// Folders that student code must never read.
    pub private: Vec<PathBuf>,
    pub call_time: Duration,
    /// The time for one top-level statement, or for a command to start.
    pub statement_time: Duration,
    pub memory_bytes: u64,
}

/// Each takes memory. Past this many, a program gets the one that has imported the most of what it needs.
const MAX_WARM: usize = 12;

/// What tells one warm runtime from another.
#[derive(Clone, PartialEq, Eq, Hash)]
struct WarmKey {
    path: PathBuf,
    /// The number of the process, which decides its hash seed.
    process: usize,
    imported: Vec<&'static str>,
}

impl WarmKey {
    /// Whether it has imported nothing that the other has not.
    fn can_stand_in_for(&self, other: &Self) -> bool {
        (&self.path, self.process) == (&other.path, other.process)
            && self.imported.iter().all(|name| other.imported.contains(name))
    }
}

/// `None` for one that failed. Each has a home folder, for the caches that libraries write as they are imported.
type WarmRuntimes = HashMap<WarmKey, Option<Arc<(Warm, Scratch)>>>;

/// Starts nothing, and does not probe the sandbox, until there is code to run.
pub struct Runner {
    pub(super) settings: RunSettings,
    sandbox: OnceLock<Sandbox>,
    warm: Mutex<WarmRuntimes>,
}

impl Runner {
    pub fn new(settings: RunSettings) -> Self {
        Self { settings, sandbox: OnceLock::new(), warm: Mutex::default() }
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

    /// Adds the system's files to what a runtime may read. Fails if that would open a private folder.
    pub fn with_readable_paths(&self, mut runtime: Runtime) -> Result<Arc<Runtime>, String> {
        let all = [runtime.readable, platform::system_files(), vec![runtime.path.clone()]].concat();
        let mut readable: Vec<PathBuf> = all.iter().filter_map(|path| path.canonicalize().ok()).collect();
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
        runtime.readable = readable;
        Ok(Arc::new(runtime))
    }

    /// Starts the program in a new scratch folder. Each value of `process` has its own hash seed.
    pub(super) fn start(&self, program: &Program, process: usize) -> Result<(Started, Scratch), String> {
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
        let access = Access { readable: &program.runtime.readable, scratch: scratch.path() };
        let started = self
            .fork_warm(program, process, &access)
            .map_or_else(|| self.spawn(&program.runtime, process, &access), Ok);
        Ok((
            started.map_err(|error| format!("cannot start {}: {error}", program.runtime.path.display()))?,
            scratch,
        ))
    }

    /// `None` if there is no warm runtime, as when Python lacks `ctypes`. The caller then spawns a new one.
    fn fork_warm(&self, program: &Program, process: usize, access: &Access<'_>) -> Option<Started> {
        let Program { runtime, imports_ahead, .. } = program;
        let argument = runtime
            .adapter
            .as_ref()?
            .stay_warm
            .filter(|_| self.settings.keep_warm && self.sandbox().isolates())?;
        let start = || {
            let home = Scratch::new(&[], None).ok()?;
            let mut server = self.command(runtime, process, home.path());
            server.arg(argument).current_dir("/");
            Some(Arc::new((Warm::start(server, imports_ahead).ok()?, home)))
        };
        let mut key = WarmKey { path: runtime.path.clone(), process, imported: imports_ahead.clone() };
        let warm = {
            let mut all = locked(&self.warm);
            if all.is_empty() {
                scratch::remove_abandoned();
            }
            if all.len() >= MAX_WARM {
                let fits = all.keys().filter(|own| own.can_stand_in_for(&key));
                key = fits.max_by_key(|own| own.imported.len())?.clone();
            }
            all.entry(key.clone()).or_insert_with(start).clone()?
        };
        warm.0.fork(access).inspect_err(|_| drop(locked(&self.warm).insert(key, None))).ok()
    }

    fn spawn(&self, runtime: &Runtime, process: usize, access: &Access<'_>) -> io::Result<Started> {
        let mut command = self.command(runtime, process, access.scratch);
        command.args(runtime.adapter.iter().map(|adapter| adapter.run));
        self.sandbox().confine(&mut command, access)?;
        platform::start(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()),
            self.limits(),
        )
    }

    fn command(&self, runtime: &Runtime, process: usize, folder: &Path) -> Command {
        let mut command = Command::new(&runtime.path);
        command.args(&runtime.arguments).current_dir(folder).env_clear();
        command.envs(["HOME", "TMPDIR", "TEMP"].map(|name| (name, folder))).envs(SETTINGS);
        command.envs(
            platform::INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command.envs(runtime.environment.iter().map(|(name, value)| (name, value)));
        let hash_seed = runtime.adapter.as_ref().and_then(|adapter| adapter.hash_seed);
        command.envs(hash_seed.map(|name| (name, (process + 1).to_string())));
        platform::limit(&mut command, self.limits());
        command
    }
}
