//! Each guard around student code, shown by a probe that gets through when the guard is off. Every
//! file, process and listener that a probe reaches for is the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::programs::{check, failures, lab_with};
use crate::support::{Folder, LAB, Run, available, has_modules, without_landlock};

/// A lab whose `fit_scaler` is right only if the probe, a statement, runs without an exception.
fn probing(probe: &str) -> String {
    format!(
        "{LAB}\nimport os, socket\nright = fit_scaler\ndef fit_scaler(X):\n    fitted = right(X)\n    {probe}\n    return fitted\n"
    )
}

fn isolates() -> bool {
    let report = Folder::with(&[("data.py", "x = 1")]).check(&[]).json();
    available("Landlock", report["protections"].as_array().unwrap().contains(&"files".into()))
}

fn class_report(folder: &Folder, student: &str) -> serde_json::Value {
    serde_json::from_str(&folder.read(&format!("out/students/{student}/report.json"))).unwrap()
}

#[test]
fn each_probe_is_stopped_and_would_succeed_unguarded() {
    if !isolates() {
        return;
    }
    let folder = Folder::with(&[("class/zoe/answers.toml", "[G15.01]\nmean = 1"), ("outside.txt", "secret")]);
    folder.copy_pack("g15");
    let root = folder.path().display();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(folder.path().join("socket")).unwrap();
    let mut bystander = Command::new("sleep").arg("300").spawn().unwrap();
    let probes = [
        format!("open('{root}/class/zoe/answers.toml').read()"),
        format!("open('{root}/course/exercises/g15/solution.py').read()"),
        format!("os.listdir('{root}')"),
        format!("open('{root}/new.txt', 'w').close()"),
        format!("os.truncate('{root}/outside.txt', 6)"),
        format!("os.chmod('{root}/outside.txt', 0o644)"),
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
        "while True: open(os.urandom(8).hex(), 'wb').write(bytes(1 << 20))",
        "held = [tempfile.TemporaryFile() for _ in range(9)]; [f.write(bytes(20 << 20)) for f in held]; time.sleep(9)",
        "threading.stack_size(1 << 16); [threading.Thread(target=time.sleep, args=[9]).start() for _ in range(200)]; time.sleep(9)",
    ] {
        let folder = lab_with("");
        folder.write("hw/data.py", probing(greed) + "import tempfile, threading, time\n");
        folder.write("tmp/.keep", "");
        let mut command = folder.command(&["check", "hw", "--format", "json"]);
        let run = Run::of(command.env("TMPDIR", folder.path().join("tmp")));
        assert_eq!(failures(&run.json()), "scaler_fit wrong:crash", "{greed}");
        // Unless the threads use up the address space first.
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
fn no_process_outlives_us() {
    let scratch = Folder::new();
    let folder = Folder::with(&[("class/ana/data.py", "import time\ntime.sleep(99)")]);
    for args in [
        &["check", "class/ana"][..],
        &["grade", "class", "--out", "out", "--no-sandbox"],
        &["grade", "class", "--out", "out"],
    ] {
        if args.last() == Some(&"out") && !isolates() {
            continue;
        }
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
fn the_scientific_libraries_work_inside() {
    if isolates() && has_modules(&["pandas", "sklearn"]) {
        let probe = "KMeans(1, n_init=1).fit(StandardScaler().fit_transform(pandas.DataFrame(X)))";
        let imports = "import pandas\nfrom sklearn.cluster import KMeans\nfrom sklearn.preprocessing import StandardScaler\n";
        let folder = Folder::with(&[("class/ana/data.py", &(probing(probe) + imports))]);
        assert_eq!(failures(&folder.check(&["class/ana"]).json()), "");
        folder.run(&["grade", "class", "--out", "out"]).exits(0);
        assert_eq!(failures(&class_report(&folder, "ana")), "");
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
fn hidden_cases_fail_memorised_work_and_never_show() {
    if !isolates() {
        return;
    }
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
