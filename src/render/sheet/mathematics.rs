//! LaTeX as MathML, and MathML as text that reads well in a terminal.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use roxmltree::{Document, Node};

/// The longest formula that is typeset, in bytes, which also bounds how deeply one nests.
const MAX_FORMULA: usize = 4_000;
/// The deepest nesting of braces that is typeset.
const MAX_DEPTH: usize = 30;

const ELEMENTS: &str = "math mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace \
                        msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover";
const LARGE_OPERATORS: &str = "∑∏∫⋃⋂";
/// Operators written close against their operands.
const TIGHT: &str = "()[]{}|‖∥⟨⟩⌊⌋⌈⌉/.!%′'…⋯∂∇∞";
const CLOSING: &str = ")]}|‖∥⟩⌋⌉!%′'…⋯∞";

/// A `<math>` element, or `None` for LaTeX that cannot be typeset.
pub fn mathml(latex: &str, display: bool) -> Option<String> {
    let depths = latex.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    if latex.len() > MAX_FORMULA || depths.max().unwrap_or(0) > MAX_DEPTH {
        return None;
    }
    let display = if display { MathDisplay::Block } else { MathDisplay::Inline };
    let converter = LatexToMathML::new(MathCoreConfig::default()).ok()?;
    let mathml = converter.convert_with_local_state(latex, display).ok()?.mathml;
    // The converter copies an operator's name unescaped, so a `<` in one could open any element.
    let is_known = |node: Node| !node.is_element() || ELEMENTS.split(' ').any(|name| node.has_tag_name(name));
    let is_sound = Document::parse(&mathml).ok()?.descendants().all(is_known);
    is_sound.then_some(mathml)
}

/// The formula in ordinary characters, a line for each of its rows. LaTeX that cannot be read stays as written.
pub fn plain(latex: &str) -> String {
    let read = |mathml: String| Some(text(Document::parse(&mathml).ok()?.root_element()));
    let text = mathml(latex, true).and_then(read).unwrap_or_else(|| latex.to_owned());
    text.trim().lines().map(crate::text::single_spaced).collect::<Vec<_>>().join("\n")
}

fn text(node: Node) -> String {
    let children: Vec<Node> = node.children().filter(Node::is_element).collect();
    let child =
        |index: usize| children.get(index).map(|&child| text(child).trim().to_owned()).unwrap_or_default();
    let joined = |separator: &str| (0..children.len()).map(child).collect::<Vec<_>>().join(separator);
    match node.tag_name().name() {
        "mi" | "mn" | "mo" | "mtext" => {
            node.text().unwrap_or_default().replace('\u{a0}', " ").replace('\u{fe00}', "")
        }
        "mspace" => " ".to_owned(),
        "mphantom" => String::new(),
        "mfrac" if node.attribute("linethickness") == Some("0") => {
            format!("{} choose {}", child(0), child(1))
        }
        "mfrac" => format!("{}/{}", grouped(&child(0)), enclosed(children.get(1..).unwrap_or_default())),
        "msqrt" => format!("√{}", enclosed(&children)),
        "mroot" => format!("{}^(1/{})", grouped(&child(0)), grouped(&child(1))),
        "mover" if let Some(mark) = accent(&child(1)) => format!("{}{mark}", grouped(&child(0))),
        "msub" | "munder" => child(0) + &subscript(&child(1)),
        "msup" | "mover" => grouped(&child(0)) + &superscript(&child(1)),
        "msubsup" | "munderover" => child(0) + &subscript(&child(1)) + &superscript(&child(2)),
        "mtable" if node.prev_sibling_element().is_some() => joined("; "),
        "mtable" => joined("\n"),
        "mtr" => joined(" "),
        _ => row(&children),
    }
}

/// Sibling nodes as one line, with spaces around their operators.
fn row(nodes: &[Node]) -> String {
    let mut line = String::new();
    let mut after_operand = false;
    for (index, &node) in nodes.iter().enumerate() {
        let piece = text(node);
        let next = nodes.get(index + 1).copied();
        let is_operator = node.has_tag_name("mo");
        let is_word = |text: &str| text.chars().take(2).filter(char::is_ascii_alphabetic).count() == 2;
        let is_name = !node.has_tag_name("mrow") && !node.has_tag_name("mfrac") && is_word(&piece);
        let opens = |node: Node| text(node).starts_with(['(', '[']);
        let is_factor =
            |node: Node| !node.has_tag_name("mspace") && (!node.has_tag_name("mo") || opens(node));
        let is_large = |piece: &str| piece.starts_with(|c| LARGE_OPERATORS.contains(c));
        line += &match piece.as_str() {
            _ if node.has_tag_name("mfrac")
                && next.is_some_and(|next| is_factor(next) || is_large(&text(next))) =>
            {
                format!("({piece}) ")
            }
            _ if node.has_tag_name("mfrac") && after_operand => format!(" ({piece})"),
            _ if is_large(&piece) => format!("{}{piece} ", if after_operand { " " } else { "" }),
            _ if is_name => {
                let spaced = next.is_some_and(|next| is_factor(next) && !opens(next));
                format!("{}{piece}{}", if after_operand { " " } else { "" }, if spaced { " " } else { "" })
            }
            "," | ";" if is_operator => format!("{piece} "),
            "\u{2061}" | "\u{2062}" | "\u{2063}" => String::new(),
            "−" | "+" | "±" if !after_operand => piece.clone(),
            _ if is_operator && !TIGHT.contains(&piece) => format!(" {piece} "),
            // A space shows where `x_i` ends.
            _ if piece.contains(['_', '^']) && next.is_some_and(is_factor) => format!("{piece} "),
            _ => piece.clone(),
        };
        if !piece.trim().is_empty() {
            after_operand = !is_operator || CLOSING.contains(&piece);
        }
    }
    line
}

/// `text`, in brackets unless it reads as one term.
fn grouped(text: &str) -> String {
    let mut depth = 0;
    let is_loose = text.chars().any(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth == 0 && " /".contains(c)
    });
    if is_loose { format!("({text})") } else { text.to_owned() }
}

/// A denominator or a root's argument as text. There even a product needs brackets: 1/(2n).
fn enclosed(nodes: &[Node]) -> String {
    let text = row(nodes).trim().to_owned();
    let nodes: Vec<Node> = match nodes {
        [node] if node.has_tag_name("mrow") => node.children().collect(),
        _ => nodes.to_vec(),
    };
    let after_name = nodes.get(1..).map(row).unwrap_or_default();
    let is_call =
        after_name.trim_start().starts_with('(') && after_name.find(')') == Some(after_name.len() - 1);
    if nodes.len() < 2 || is_call { grouped(&text) } else { format!("({text})") }
}

fn subscript(text: &str) -> String {
    script(text, '_', "0123456789", "₀₁₂₃₄₅₆₇₈₉")
}

fn superscript(text: &str) -> String {
    script(text, '^', "0123456789−n′*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ′**")
}

/// Small characters if every one has a small form, and otherwise `_i` or `^(n−1)`.
fn script(text: &str, mark: char, full: &str, small: &str) -> String {
    let shrink =
        |c: char| full.chars().zip(small.chars()).find(|&(full, _)| full == c).map(|(_, small)| small);
    match text.chars().map(shrink).collect() {
        Some(small) => small,
        None if text.chars().all(char::is_alphanumeric) => format!("{mark}{text}"),
        None => format!("{mark}({})", text.replace(" = ", "=")),
    }
}

/// The combining character for an accent.
fn accent(over: &str) -> Option<char> {
    match over.chars().next()? {
        '¯' | '‾' | '_' | 'ˉ' | '\u{305}' | '\u{332}' => Some('\u{304}'),
        '^' | 'ˆ' => Some('\u{302}'),
        '~' | '˜' => Some('\u{303}'),
        mark @ ('\u{300}'..='\u{36f}' | '\u{20d7}') => Some(mark),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{mathml, plain};

    #[test]
    fn formulas_read_as_text() {
        let cases = [
            (r"\frac{x - \mu}{\sigma}", "(x − μ)/σ"),
            (r"\frac{1}{2n}", "1/(2n)"),
            (r"2\frac{1}{3}", "2 (1/3)"),
            (r"\frac{\frac{a}{b}}{c}", "(a/b)/c"),
            (r"\sqrt{\frac{1}{n}\sum_{i=1}^{n} (x_i - \bar{x})^2}", "√((1/n) ∑_(i=1)ⁿ (x_i − x̄)²)"),
            (r"\frac{P(AB)}{P(A)P(B)} = \frac{1}{P(B)}", "P(AB)/(P(A)P(B)) = 1/P(B)"),
            (r"\sqrt{2n}", "√(2n)"),
            (r"s = \frac{b - a}{\max(a, b)}", "s = (b − a)/max(a, b)"),
            (r"\lVert x_1 - c_{12} \rVert^2", "‖x₁ − c₁₂‖²"),
            (r"-3 \times (-2) \le k^{n-1}", "−3 × (−2) ≤ k^(n − 1)"),
            (r"\text{lift} = P(B \mid A) / P(B)", "lift = P(B ∣ A)/P(B)"),
            (r"a < b \text{ and } A \Rightarrow B", "a < b and A ⇒ B"),
            (r"\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}", "a = 1\nb = 2"),
            (r"\frac{3}{4}^2", "(3/4)²"),
            (r"\nosuchcommand{x}", r"\nosuchcommand{x}"),
        ];
        let wrong: Vec<_> =
            cases.iter().map(|(latex, text)| (plain(latex), text)).filter(|(a, b)| a != *b).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn markup_in_a_formula_stays_text() {
        assert!(mathml(r"\text{<b>} < 1", false).is_some_and(|mathml| !mathml.contains("<b>")));
        assert_eq!(mathml(r"\operatorname{<b>x</b>}", false), None);
    }

    #[test]
    fn a_formula_nested_too_deeply_stays_as_written() {
        let latex = format!("{}x{}", "{".repeat(1_000), "}".repeat(1_000));
        assert_eq!(plain(&latex), latex);
    }
}
