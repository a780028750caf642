//! Each guard around student code, shown by a probe that gets through when the guard is off. Every
//! file, process and listener that a probe reaches for is the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::programs::{check, failures, lab_with};
use crate::support::{Folder, LAB, Run, without_landlock};

/// A lab whose `fit_scaler` is right only if the probe, a statement, runs without an exception.
fn probing(probe: &str) -> String {
    format!(
        "{LAB}\nimport os, socket\nright = fit_scaler\ndef fit_scaler(X):\n    fitted = right(X)\n    {probe}\n    return fitted\n"
    )
}

fn class_report(folder: &Folder, student: &str) -> serde_json::Value {
    serde_json::from_str(&folder.read(&format!("out/students/{student}/report.json"))).unwrap()
}

#[test]
#[ignore = "needs Landlock"]
fn each_probe_is_stopped_and_would_succeed_unguarded() {
    let folder = Folder::with(&[
        ("class/zoe/answers.toml", "[G15.01]\nmean = 1"),
        ("outside.txt", "secret"),
        ("mode.txt", ""),
    ]);
    folder.copy_pack("g15");
    let root = folder.path().display();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(folder.path().join("socket")).unwrap();
    let datagrams = UnixDatagram::bind(folder.path().join("datagrams")).unwrap();
    std::thread::spawn(move || while datagrams.recv(&mut [0]).is_ok() {});
    let mut bystander = Command::new("sleep").arg("300").spawn().unwrap();
    let probes = [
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
    for (number, probe) in probes.iter().enumerate() {
        folder.write(&format!("class/p{number}/data.py"), probing(probe));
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

#[test]
fn the_environment_and_a_course_inside_the_submission_are_out_of_sight() {
    let probe = "assert 'TOKEN' not in os.environ and not os.path.exists('course/rubrics/g15.toml') and open('mine.txt').read()";
    let folder = Folder::with(&[("data.py", &probing(probe)), ("mine.txt", "mine")]);
    folder.copy_pack("g15");
    let mut command = folder.command(&["check", "--format", "json", "--course", "course"]);
    assert_eq!(failures(&Run::of(command.env("TOKEN", "secret")).json()), "");
}

#[test]
fn scratch_space_and_threads_are_capped() {
    for greed in [
        "while True: open(os.urandom(8).hex(), 'w').close()",
        "while True: open(os.urandom(8).hex(), 'wb').truncate(100 << 20); time.sleep(0.01)",
        "held = [tempfile.TemporaryFile() for _ in range(9)]; [f.truncate(100 << 20) for f in held]; time.sleep(9)",
        "threading.stack_size(1 << 16); [threading.Thread(target=time.sleep, args=[9]).start() for _ in range(200)]; time.sleep(9)",
    ] {
        let folder = lab_with("");
        folder.write("hw/data.py", probing(greed) + "import tempfile, threading, time\n");
        folder.write("tmp/.keep", "");
        let mut command = folder.command(&["check", "hw", "--format", "json"]);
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

#[test]
#[ignore = "needs Landlock"]
fn no_process_outlives_us() {
    let scratch = Folder::new();
    let folder = Folder::with(&[("class/ana/data.py", "import time\ntime.sleep(99)")]);
    for args in [
        &["check", "class/ana"][..],
        &["grade", "class", "--out", "out", "--no-sandbox"],
        &["grade", "class", "--out", "out"],
    ] {
        let mut labcheck = folder.command(args).env("TMPDIR", scratch.path()).spawn().unwrap();
        wait_until("both interpreters run", || processes_in(&scratch) == 2);
        labcheck.kill().unwrap();
        labcheck.wait().unwrap();
        wait_until("they are gone", || processes_in(&scratch) == 0);
    }
    folder.write("class/ana/data.py", "import os, time\nos.fork() or time.sleep(99)");
    Run::of(folder.command(&["check", "class/ana", "--no-sandbox"]).env("TMPDIR", scratch.path())).exits(1);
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

#[test]
fn without_isolation_check_goes_ahead_and_grade_refuses() {
    let folder =
        Folder::with(&[("class/ana/data.py", LAB), ("class/ana/answers.toml", "[G15.01]\nmean = 1")]);
    let checked =
        Run::of(&mut without_landlock(folder.command(&["check", "class/ana", "--format", "json"]))).json();
    assert_eq!(failures(&checked), "");
    assert!(checked["notes"][0].as_str().unwrap().contains("without isolation"));
    assert!(!checked["protections"].as_array().unwrap().contains(&"files".into()));

    let refused =
        Run::of(&mut without_landlock(folder.command(&["grade", "class", "--out", "out"]))).exits(2);
    assert!(["WSL", "--no-sandbox"].iter().all(|way| refused.stdout.contains(way)), "{refused:?}");
    assert_eq!(class_report(&folder, "ana")["score"], 2);
    Run::of(&mut without_landlock(folder.command(&["grade", "class", "--out", "out", "--no-sandbox"])))
        .exits(0);
    assert_eq!(class_report(&folder, "ana")["score"], 34);
}

#[test]
#[ignore = "needs Landlock"]
fn hidden_cases_fail_memorised_work_and_never_show() {
    let folder = lab_with("");
    let cases = folder.run(&["cases"]).stdout;
    let memoriser = format!(
        "import json\npublic = [json.loads(line)['args'] for line in r'''{cases}'''.splitlines()]\nright = fit_scaler
def fit_scaler(X):\n    fitted = right(X)\n    if [X] not in public:\n        print('LEAK', X)\n        raise type('LEAK', (Exception,), {{}})(X)\n    return fitted"
    );
    folder.write("hw/data.py", format!("{LAB}\n{memoriser}\n"));
    folder.write("class/ana/data.py", folder.read("hw/data.py"));
    assert_eq!(failures(&check(&folder, &[]).json()), "");
    let run = folder.run(&["grade", "class", "--out", "out"]).exits(0);
    let report = class_report(&folder, "ana");
    assert_eq!(failures(&report), "scaler_fit wrong:crash");
    let part =
        crate::support::parts(&report).into_iter().find(|(id, _)| id.ends_with("scaler_fit")).unwrap().1;
    insta::assert_json_snapshot!(part);
    assert!(![run.stdout, run.stderr, folder.read("out/students/ana/report.html")].concat().contains("LEAK"));
}
