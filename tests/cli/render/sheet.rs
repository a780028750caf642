use labcheck::figure::{Figure, Plot};
use labcheck::render::sheet::{self, Section, Sheet};

use super::readers;

const PROMPT: &str = r"Fit a scaler on the **training** values, then give $z = \frac{x - \mu}{\sigma}$ for the
held-out one. It costs $5 or $10.

$$\sigma = \sqrt{\frac{1}{n}\sum_{i=1}^{n} (x_i - \bar{x})^2}$$

![](figure:curve)

| part | asks for | points |
| --- | --- | ---: |
| `mean` | $\mu$ | 3 |
| `explanation` | why fitting on all the values, held-out ones too, is another procedure altogether | 12 |

1. Work by hand, and keep three or more significant digits in each of the answers that you type.
   - Fractions are fine.
2. Then run:

   ```sh
   labcheck check --only G15.01 --format html --output a-name-too-long-for-the-line.html
   ```

> See [the notes](https://example.org/notes).
";

fn sheet_of(markdown: &str) -> Sheet {
    let plot = Plot::Curve {
        x: vec![1.0, 2.0],
        y: vec![4.0, 1.0],
        x_label: "k".into(),
        y_label: "inertia".into(),
        mark: None,
    };
    let figures = vec![("curve".into(), Figure { alt: "Inertia falls from 4 to 1.".into(), plot })];
    Sheet {
        title: "Scaling".into(),
        sections: vec![Section { heading: "E.1 A scaler".into(), markdown: markdown.into(), figures }],
    }
}

#[test]
fn in_a_terminal() {
    insta::assert_snapshot!(anstream::adapter::strip_str(&sheet::terminal(&sheet_of(PROMPT), 72)));
}

#[test]
fn as_markdown() {
    let body = PROMPT.replace("![](figure:curve)", "(Figure: Inertia falls from 4 to 1.)");
    assert_eq!(sheet::markdown(&sheet_of(PROMPT)), format!("# Scaling\n\n## E.1 A scaler\n\n{body}"));
}

#[test]
fn as_a_page() {
    let page = sheet::html(&sheet_of(PROMPT));
    assert_eq!(page.matches("<math").count(), 3);
    assert!(
        page.contains("<msqrt>")
            && page.contains("<svg")
            && page.contains("$5 or $10")
            && page.contains("Inertia falls from 4 to 1.")
    );
    assert!(page.contains("href=\"https://example.org/notes\"") && !page.contains("figure:"));
}

#[test]
#[ignore = "needs html5lib"]
fn a_page_runs_and_fetches_nothing() {
    let markdown = "<script>alert(1)</script>\n\nx <b>y</b> ![a cat](https://example.org/c.png) [z](javascript:alert(1)) $\\bad<i>$";
    let page = sheet::html(&sheet_of(markdown));
    assert!(page.contains("&lt;script&gt;") && page.contains("a cat") && !page.contains("javascript:"));
    let expected = readers::elements(&sheet::html(&sheet_of("[z](#) `x`")));
    assert_eq!(readers::elements(&page), expected);
}
