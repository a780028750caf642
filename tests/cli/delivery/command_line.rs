use super::attempt;
use crate::support::{Folder, Run};

/// Every command and subcommand, as the words that name it.
fn commands(folder: &Folder, above: &[&str]) -> Vec<String> {
    let help = folder.run(&[above, &["-h"]].concat()).exits(0).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below = names
        .filter(|name| !["", "help"].contains(name))
        .flat_map(|name| commands(folder, &[above, &[name]].concat()));
    below.chain([above.join(" ")]).collect()
}

#[test]
fn every_commands_help_has_examples_that_parse() {
    let folder = Folder::new();
    let commands = commands(&folder, &[]);
    assert!(commands.contains(&"export gitlab".to_owned()));
    for command in commands {
        let help = folder.run(&command.split_whitespace().chain(["--help"]).collect::<Vec<_>>()).stdout;
        let examples =
            help.split_once("\nExamples:\n").unwrap_or_else(|| panic!("`{command}` has no examples")).1;
        for example in examples.lines().filter_map(|line| line.trim().strip_prefix("labcheck ")) {
            let words = shlex::split(example).unwrap();
            let words = words.iter().map(String::as_str).take_while(|word| !word.starts_with(['>', '|']));
            // Options are read in order, so a faulty one fails before the help is reached.
            folder
                .run(&words.chain((!example.starts_with("help")).then_some("--help")).collect::<Vec<_>>())
                .exits(0);
        }
    }
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().run(&["completions", shell]).exits(0).stdout.contains("min-score"));
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let folder = attempt();
    let is_coloured = |variables: &[&str]| {
        let mut command = folder.command(&[
            "check",
            "hw",
            "--format",
            "text",
            "--output",
            "report.txt",
            "--format",
            "text",
        ]);
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        [Run::of(&mut command).stdout, folder.read("report.txt")].map(|text| text.contains('\x1b'))
    };
    assert_eq!(is_coloured(&[]), [false, false]);
    assert_eq!(is_coloured(&["CLICOLOR_FORCE"]), [true, false]);
    assert_eq!(is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]), [false, false]);
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_usual_status() {
    let folder = attempt();
    for (line, status) in [("check hw", 1), ("show", 0), ("cases", 0), ("completions bash", 0), ("--help", 0)]
    {
        let (_, pipe) = std::io::pipe().unwrap();
        let run = Run::of(folder.command(&line.split(' ').collect::<Vec<_>>()).stdout(pipe));
        assert_eq!((run.status, run.stderr.as_str()), (status, ""), "{line}");
    }
}
