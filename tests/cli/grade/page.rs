//! The class page, in a real browser.

use std::process::Command;

use super::{SUMS, Workspace};

const MARKUP: &str = "<img src=x onerror=document.title='hit'>";

/// Runs after the page's own script, and replaces the page with what it saw.
const PROBE: &str = r##"<script>
const ids = () => [...document.querySelectorAll("#students tbody th")].map((cell) => cell.textContent).join(" ");
const score = [...document.querySelectorAll("th button")].find((button) => button.textContent === "Score");
const seen = ["", ids()];
for (const turn of [0, 1]) { score.click(); seen.push(`${score.parentNode.ariaSort}: ${ids()}`); }
filter.value = "ONERROR";
filter.dispatchEvent(new Event("input"));
seen.push(`filtered: ${ids()}`, `markup as text: ${document.body.textContent.split("<img").length - 1}`);
seen.push(`images: ${document.images.length}`, `requests: ${performance.getEntriesByType("resource").length}`, "");
document.body.textContent = seen.join("\n");
</script>"##;

#[test]
fn the_page_counts_mistakes_and_shared_answers() {
    let answers = |a: &str, b: &str| format!("[A]\nproduct = {a}\n[B]\nproduct = {b}\n");
    let workspace = Workspace::new(&[
        ("ana/answers.toml", &answers("5", "0.75")),
        ("bo/answers.toml", &answers("5", "3/4")),
        ("cy/answers.toml", &answers("5", "8")),
        ("di/answers.toml", SUMS),
    ]);
    workspace.grade(&[]);
    let page = workspace.read("out/index.html");
    let text: String = page.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect();
    for fact in [
        "75% added the numbers 3 students in A.product",
        "50% answered 0.75 2 students in B.product",
        "Median 0 of 20, mean 1.5",
    ] {
        assert!(text.contains(fact), "{fact}");
    }
    assert!(!text.contains("answered 8"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_table_sorts_and_filters_offline_and_markup_stays_text() {
    let browser =
        ["chromium", "chromium-browser", "google-chrome"].iter().find_map(|name| which::which(name).ok());
    let workspace = Workspace::new(&[
        ("ana/answers.toml", SUMS),
        ("ana/lab.py", super::LAB),
        ("bo/answers.toml", ""),
        ("cy/answers.toml", SUMS),
    ]);
    workspace.write("roster.csv", format!("id,name\nana,Ana\nbo,{MARKUP}\ncy,=Cy\ndi,Di\n"));
    workspace.grade(&["--roster", "roster.csv"]);
    assert_eq!(workspace.gradebook(&["name"])[2], "'=Cy");
    let page = workspace.read("out/index.html");
    assert!(page.contains("default-src 'none'") && !page.contains("://"));

    workspace.write("probe.html", page.replace("</body>", PROBE));
    let mut chromium = Command::new(browser.unwrap());
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--dump-dom",
    ]);
    chromium
        .arg(format!("--user-data-dir={}", workspace.path("profile").display()))
        .arg(workspace.path("probe.html"));
    let dom = String::from_utf8(chromium.output().unwrap().stdout).unwrap();
    let seen = "\nana bo cy di\nascending: bo cy ana di\ndescending: ana cy bo di\nfiltered: bo\nmarkup as text: 2\nimages: 0\nrequests: 0\n";
    assert!(dom.contains(seen), "{}", dom.rsplit("<body>").next().unwrap_or_default());
}
