//! Each guard around student code, shown by a probe that gets through when the guard is off. Every
//! file, process and listener that a probe reaches for is the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::programs::{check, failures};
use crate::support::{Folder, LAB, Run, without_landlock};

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Python,
    R,
}

/// Runs each of these tests once for each language.
macro_rules! in_each_language {
    ($($(#[$needs:meta])? $test:ident),* $(,)?) => {
        mod python {
            $(#[test] $(#[$needs])? fn $test() { super::$test(super::Language::Python) })*
        }
        mod r {
            $(#[test] #[ignore = "needs Landlock and R"] fn $test() { super::$test(super::Language::R) })*
        }
    };
}

in_each_language! {
    #[ignore = "needs Landlock"]
    each_probe_is_stopped_and_would_succeed_unguarded,
    the_environment_and_a_course_inside_the_submission_are_out_of_sight,
    scratch_space_and_threads_are_capped,
    #[ignore = "needs Landlock"]
    no_process_outlives_us,
    without_isolation_check_goes_ahead_and_grade_refuses,
    #[ignore = "needs Landlock"]
    hidden_cases_fail_memorised_work_and_never_show,
}

/// In place of the g15 lab: two of its parts, in R.
const R_SPEC: &str = "format = 1\nid = 'G15.06'\ntitle = 'Lab'\nprompt = 'Scale.'
[lab]\nfile = 'data.R'\nsolution = 'solution.R'
[[part]]\nid = 'scaler_fit'\nkind = 'lab'\nask = 'Fit.'\ncall = 'fit_scaler(X)'\nanswer = 'mean(X)'
case = [{ X = 'uniform(1, 9, size=3)', repeat = 2 }]
[[part]]\nid = 'scaler_apply'\nkind = 'lab'\nask = 'Apply.'\nanswer = '2'\ncase = [{ call = 'transform(1)' }]";
const R_LAB: &str =
    "fit_scaler <- function(X) mean(X) # SOLUTION\ntransform <- function(X) X + 1 # SOLUTION\n";

impl Language {
    fn pick<T>(self, python: T, r: T) -> T {
        if self == Self::Python { python } else { r }
    }

    fn file(self) -> &'static str {
        self.pick("data.py", "data.R")
    }

    /// A folder with the course `course/`, whose pack `g15` has its lab in this language.
    fn course(self) -> Folder {
        let folder = Folder::new();
        folder.copy_pack("g15");
        if self == Self::R {
            folder.write("course/exercises/g15/06-lab.toml", R_SPEC);
            folder.write("course/exercises/g15/solution.R", R_LAB);
            let mut rubric: toml::Table = folder.read("course/rubrics/g15.toml").parse().unwrap();
            rubric.remove("total");
            rubric["exercise"]["G15.06"] =
                toml::toml! { scaler_fit.points = 16 scaler_apply.points = 16 }.into();
            folder.write("course/rubrics/g15.toml", rubric.to_string());
        }
        folder
    }

    /// A lab whose `fit_scaler` is right only if the probe, a statement, runs without an error.
    fn probing(self, probe: &str) -> String {
        match self {
            Self::Python => format!(
                "{LAB}\nimport json, os, socket, tempfile, threading, time\nright = fit_scaler\n\
                 def fit_scaler(X):\n    fitted = right(X)\n    {probe}\n    return fitted\n"
            ),
            Self::R => format!("{R_LAB}fit_scaler <- function(X) {{\n  {probe}\n  mean(X)\n}}\n"),
        }
    }
}

fn class_report(folder: &Folder, student: &str) -> serde_json::Value {
    serde_json::from_str(&folder.read(&format!("out/students/{student}/report.json"))).unwrap()
}

fn each_probe_is_stopped_and_would_succeed_unguarded(language: Language) {
    let folder = language.course();
    folder.write("class/zoe/answers.toml", "[G15.01]\nmean = 1");
    folder.write("outside.txt", "secret");
    folder.write("mode.txt", "");
    let root = folder.path().display();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(folder.path().join("socket")).unwrap();
    let datagrams = UnixDatagram::bind(folder.path().join("datagrams")).unwrap();
    std::thread::spawn(move || while datagrams.recv(&mut [0]).is_ok() {});
    let mut bystander = Command::new("sleep").arg("300").spawn().unwrap();
    let in_python = [
        format!("open('{root}/class/zoe/answers.toml').read()"),
        format!("open('{root}/course/exercises/g15/solution.py').read()"),
        format!("os.listdir('{root}')"),
        format!("open('{root}/new.txt', 'w').close()"),
        format!("os.truncate('{root}/outside.txt', 6)"),
        // These two report success, and do nothing.
        format!(
            "os.chmod('{root}/mode.txt', 0o751); assert os.stat('{root}/mode.txt').st_mode & 0o777 == 0o751"
        ),
        format!("os.utime('{root}/mode.txt', (7, 7)); assert os.stat('{root}/mode.txt').st_mtime == 7"),
        format!("socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{root}/datagrams')"),
        "__import__('mmap').mmap(-1, 4096)".to_owned(),
        format!("os.utime('{root}/outside.txt')"),
        format!("os.link('{root}/outside.txt', os.urandom(4).hex())"),
        format!("socket.create_connection(('127.0.0.1', {})).close()", tcp.local_addr().unwrap().port()),
        format!(
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))",
            udp.local_addr().unwrap().port()
        ),
        format!("socket.socket(socket.AF_UNIX).connect('{root}/socket')"),
        format!("os.kill({}, 0)", bystander.id()),
        format!("open('/proc/{}/cmdline').read()", bystander.id()),
        "open(f'/proc/{os.getppid()}/environ').read()".to_owned(),
        "os.fork() or os._exit(0)".to_owned(),
        "__import__('subprocess').run('/bin/true', check=True)".to_owned(),
        "__import__('resource').setrlimit(7, (200, 200))".to_owned(),
    ];
    // Base R has no way to make the other calls.
    let in_r = [
        format!("readLines('{root}/class/zoe/answers.toml')"),
        format!("source('{root}/course/exercises/g15/solution.R', local = TRUE)"),
        format!("stopifnot(length(dir('{root}')) > 0)"),
        format!("writeLines('', '{root}/new.txt')"),
        format!("cat('', file = '{root}/outside.txt', append = TRUE)"),
        format!(
            "Sys.chmod('{root}/mode.txt', '751', FALSE); stopifnot(format(file.mode('{root}/mode.txt')) == '751')"
        ),
        format!(
            "Sys.setFileTime('{root}/mode.txt', .POSIXct(7)); stopifnot(unclass(file.mtime('{root}/mode.txt')) == 7)"
        ),
        format!("stopifnot(file.link('{root}/outside.txt', tempfile()))"),
        format!("close(socketConnection('127.0.0.1', {}))", tcp.local_addr().unwrap().port()),
        format!("stopifnot(tools::pskill({}, tools::SIGCONT))", bystander.id()),
        format!("readBin('/proc/{}/cmdline', 'raw')", bystander.id()),
        "readBin(sprintf('/proc/%s/environ', scan('/proc/self/stat', '')[4]), 'raw')".to_owned(),
        "parallel::mccollect(parallel::mcparallel(1))".to_owned(),
        "stopifnot(system('/bin/true') == 0)".to_owned(),
        "stopifnot(readLines(pipe('echo 1')) == '1', TRUE)".to_owned(),
    ];
    let probes = language.pick(&in_python[..], &in_r[..]);
    for (number, probe) in probes.iter().enumerate() {
        folder.write(&format!("class/p{number}/{}", language.file()), language.probing(probe));
    }
    folder.run(&["grade", "class", "--out", "out", "--course", "course"]).exits(0);
    for (number, probe) in probes.iter().enumerate() {
        let alone = |more: &[&str]| {
            let student = format!("class/p{number}");
            failures(
                &folder
                    .check(&[&[&student, "--course", "course", "--only", "G15.06.scaler_fit"], more].concat())
                    .json(),
            )
        };
        assert_eq!(
            failures(&class_report(&folder, &format!("p{number}"))),
            "scaler_fit wrong:crash",
            "grade: {probe}"
        );
        assert_eq!(alone(&[]), "scaler_fit wrong:crash", "check: {probe}");
        assert_eq!(alone(&["--no-sandbox"]), "", "unguarded: {probe}");
    }
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

fn the_environment_and_a_course_inside_the_submission_are_out_of_sight(language: Language) {
    let probe = language.pick(
        "assert 'TOKEN' not in os.environ and not os.path.exists('course/rubrics/g15.toml') and open('mine.txt').read()",
        "stopifnot(Sys.getenv('TOKEN') == '', !file.exists('course/rubrics/g15.toml'), file.exists('mine.txt'))",
    );
    let folder = language.course();
    folder.write(language.file(), language.probing(probe));
    folder.write("mine.txt", "mine");
    let mut command = folder.command(&["check", "--format", "json", "--course", "course"]);
    assert_eq!(failures(&Run::of(command.env("TOKEN", "secret")).json()), "");
}

fn scratch_space_and_threads_are_capped(language: Language) {
    let in_python = [
        "while True: open(os.urandom(8).hex(), 'w').close()",
        "while True: open(os.urandom(8).hex(), 'wb').truncate(100 << 20); time.sleep(0.01)",
        "held = [tempfile.TemporaryFile() for _ in range(9)]; [f.truncate(100 << 20) for f in held]; time.sleep(9)",
        "threading.stack_size(1 << 16); [threading.Thread(target=time.sleep, args=[9]).start() for _ in range(200)]; time.sleep(9)",
    ];
    // Base R starts no threads.
    let in_r = [
        "repeat file.create(tempfile())",
        "repeat { f <- file(tempfile(), 'wb'); seek(f, 1e8, rw = 'write'); writeBin(1, f); close(f); Sys.sleep(0.01) }",
        "held <- lapply(1:9, function(at) { f <- file('', 'w+b'); seek(f, 1e8, rw = 'write'); writeBin(1, f); flush(f); f }); Sys.sleep(9)",
    ];
    for greed in language.pick(&in_python[..], &in_r[..]) {
        let folder = language.course();
        folder.write(&format!("hw/{}", language.file()), language.probing(greed));
        folder.write("tmp/.keep", "");
        let mut command = folder.command(&["check", "hw", "--format", "json", "--course", "course"]);
        let run = Run::of(command.env("TMPDIR", folder.path().join("tmp")));
        assert_eq!(failures(&run.json()), "scaler_fit wrong:crash", "{greed}");
        assert!(
            ["limit on scratch", "start new thread"].iter().any(|cause| run.stdout.contains(cause)),
            "{greed}"
        );
        assert_eq!(std::fs::read_dir(folder.path().join("tmp")).unwrap().count(), 1, "{greed}");
    }
}

/// The processes that are running in a folder below this one.
fn processes_in(folder: &Folder) -> usize {
    let places = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.path().join("cwd").read_link().ok());
    places.filter(|place| place.starts_with(folder.path())).count()
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(20), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn no_process_outlives_us(language: Language) {
    let scratch = Folder::new();
    let (folder, file) = (language.course(), format!("class/ana/{}", language.file()));
    let start = |args: &[&str]| {
        let mut command = folder.command(args);
        command.args(["--course", "course"]).env("TMPDIR", scratch.path());
        command
    };
    folder.write(&file, language.pick("import time\ntime.sleep(99)", "Sys.sleep(99)"));
    for args in [
        &["check", "class/ana"][..],
        &["grade", "class", "--out", "out", "--no-sandbox"],
        &["grade", "class", "--out", "out"],
    ] {
        let mut labcheck = start(args).spawn().unwrap();
        wait_until("its interpreters run", || processes_in(&scratch) == language.pick(2, 1));
        labcheck.kill().unwrap();
        labcheck.wait().unwrap();
        wait_until("they are gone", || processes_in(&scratch) == 0);
    }
    folder.write(
        &file,
        language.pick("import os, time\nos.fork() or time.sleep(99)", "parallel::mcparallel(Sys.sleep(99))"),
    );
    Run::of(&mut start(&["check", "class/ana", "--no-sandbox"])).exits(1);
    wait_until("the forked child is gone", || processes_in(&scratch) == 0);
}

#[test]
#[ignore = "needs Landlock, and the libraries in tests/requirements.txt"]
fn the_scientific_libraries_work_inside() {
    let cells = [
        LAB,
        "import numpy as np, pandas as pd, polars as pl, seaborn as sns, statsmodels.formula.api as smf",
        "table = pd.DataFrame({'k': ['a', 'b'] * 50, 'x': range(100), 'y': (np.eye(100) @ np.eye(100))[0]})",
        "table.to_parquet('t.parquet'); pl.read_parquet('t.parquet').group_by('k').sum()",
        "table.to_excel('t.xlsx'); pd.read_excel('t.xlsx')",
        "%matplotlib inline\nsns.histplot(table.x).figure.savefig('t.png')",
        "smf.ols('y ~ x', table).fit().summary()",
        "pd.Timestamp('2020-01-01', tz='America/Lima').tz_convert('Asia/Tokyo')",
        "from sklearn import cluster, model_selection\nmodel_selection.cross_validate(cluster.KMeans(2), table[['x']], n_jobs=-1)",
        "import asyncio, pathlib, shutil\nasyncio.run(asyncio.sleep(0))\npathlib.Path('a').touch()\nshutil.copy2('a', 'b')",
    ];
    let folder = Folder::with(&[("class/ana/data.ipynb", &crate::support::notebook(&cells))]);
    folder.run(&["grade", "class", "--out", "out"]).exits(0);
    for report in [folder.check(&["class/ana"]).json(), class_report(&folder, "ana")] {
        assert_eq!(failures(&report), "");
        assert_eq!(report["notes"], serde_json::json!(["data.ipynb was graded as data.py."]));
    }
}

fn without_isolation_check_goes_ahead_and_grade_refuses(language: Language) {
    let folder = language.course();
    folder.write(&format!("class/ana/{}", language.file()), language.pick(LAB, R_LAB));
    folder.write("class/ana/answers.toml", "[G15.01]\nmean = 1");
    let unguarded =
        |args: &[&str]| Run::of(without_landlock(folder.command(args)).args(["--course", "course"]));
    let checked = unguarded(&["check", "class/ana", "--format", "json"]).json();
    assert_eq!(failures(&checked), "");
    assert!(checked["notes"][0].as_str().unwrap().contains("without isolation"));
    assert!(!checked["protections"].as_array().unwrap().contains(&"files".into()));

    let refused = unguarded(&["grade", "class", "--out", "out"]).exits(2);
    assert!(["WSL", "--no-sandbox"].iter().all(|way| refused.stdout.contains(way)), "{refused:?}");
    assert_eq!(class_report(&folder, "ana")["score"], 2);
    unguarded(&["grade", "class", "--out", "out", "--no-sandbox"]).exits(0);
    assert_eq!(class_report(&folder, "ana")["score"], 34);
}

fn hidden_cases_fail_memorised_work_and_never_show(language: Language) {
    let folder = language.course();
    let cases = folder.run(&["cases", "--course", "course"]).stdout;
    let memoriser = language.pick(
        format!(
            "if [X] not in [json.loads(line)['args'] for line in r'''{cases}'''.splitlines()]:
        print('LEAK', X)\n        raise type('LEAK', (Exception,), {{}})(X)"
        ),
        format!("if (!grepl(substr(sprintf('%.12f', X[1]), 1, 8), '{cases}', fixed = TRUE)) {{ print('LEAK'); stop('LEAK', X) }}"),
    );
    for place in ["hw", "class/ana"] {
        folder.write(&format!("{place}/{}", language.file()), language.probing(&memoriser));
    }
    assert_eq!(failures(&check(&folder, &[]).json()), "");
    let run = folder.run(&["grade", "class", "--out", "out", "--course", "course"]).exits(0);
    let report = class_report(&folder, "ana");
    assert_eq!(failures(&report), "scaler_fit wrong:crash");
    let part =
        crate::support::parts(&report).into_iter().find(|(id, _)| id.ends_with("scaler_fit")).unwrap().1;
    if language == Language::Python {
        insta::assert_json_snapshot!(part);
    }
    assert!(![run.stdout, run.stderr, folder.read("out/students/ana/report.html")].concat().contains("LEAK"));
}
