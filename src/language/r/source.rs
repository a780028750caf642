//! What can be told of R source without running it.

use std::ops::Range;

use itertools::Itertools;

use super::tokens::{Kind, Token, is_name, statements, tokens};
use crate::language::{Edit, Names};

/// As Otter leaves it. Python's `...` would stop the starter from knitting.
pub const BLANK: &str = "NULL # YOUR CODE HERE";
/// A statement that begins with one of these is no work in itself.
const IDLE: [&str; 8] =
    ["library", "require", "install.packages", "setwd", "print", "cat", "View", "invisible"];
/// The most of a text that is read as one definition.
const MAX_DEFINITION_BYTES: usize = 20_000;

/// Each top-level statement as the texts of its tokens.
fn top_level(source: &str) -> Vec<Vec<&str>> {
    let all = tokens(source);
    let own = statements(&all).into_iter().filter(|statement| statement.is_top_level);
    own.map(|own| {
        all[own.tokens].iter().filter(|token| token.kind != Kind::End).map(|token| token.text).collect()
    })
    .collect()
}

pub fn edit(starter: &str, code: &str) -> Edit {
    let (starter, code) = (top_level(starter), top_level(code));
    if code.is_empty() || code == starter {
        return Edit::None;
    }
    let is_given = |own: &Vec<&str>| {
        starter.contains(own) || (IDLE.contains(&own[0]) && own.get(1) == Some(&"(") && !own.contains(&"<-"))
    };
    if code.iter().all(is_given) { Edit::Slight } else { Edit::Work }
}

/// Each statement that starts a line by assigning to the name.
pub fn definitions<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    let definition = |(start, _)| {
        let before: &str = text[..start].trim_end_matches([' ', '\t']);
        if !(before.is_empty() || before.ends_with('\n')) {
            return None;
        }
        let rest = &text[start..text.floor_char_boundary(start + MAX_DEFINITION_BYTES)];
        let all = tokens(rest);
        let own = &all[statements(&all).first()?.tokens.clone()];
        let [target, sign, value, ..] = own else { return None };
        let is_written = target.text == name && ["<-", "="].contains(&sign.text) && value.text != "NULL";
        is_written.then(|| &rest[..own[own.len() - 1].end()])
    };
    text.match_indices(name).take(100).filter_map(definition).collect()
}

pub fn statement_lines(source: &str) -> Vec<Range<usize>> {
    let ends: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    let number = |offset: usize| ends.partition_point(|end| *end < offset);
    let all = tokens(source);
    let lines = |own: Range<usize>| number(all[own.start].start)..number(all[own.end - 1].end()) + 1;
    statements(&all).into_iter().map(|statement| lines(statement.tokens)).collect()
}

/// The tokens that are in no bracket, each with its position.
fn outermost<'s, 't>(tokens: &'s [Token<'t>]) -> impl Iterator<Item = (usize, &'s Token<'t>)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        let is_outside = depth == 0;
        depth = (depth + usize::from(token.kind == Kind::Open))
            .saturating_sub(usize::from(token.kind == Kind::Close));
        is_outside && token.kind != Kind::End
    })
}

pub fn blanked(statement: &str) -> String {
    let code = statement.trim_start();
    let (indent, all) = (&statement[..statement.len() - code.len()], tokens(code));
    let head = || outermost(&all).map(|(_, token)| token).take_while(|token| token.text != "function");
    let target = match (head().find(|token| ["<-", "<<-", "="].contains(&token.text)), &all[..]) {
        (Some(sign), [first, ..]) if !["if", "for", "while"].contains(&first.text) => {
            format!("{} ", &code[..sign.end()])
        }
        (_, [.., sign, name]) if sign.text == "->" => format!("{} <- ", name.text),
        _ => String::new(),
    };
    // A line from the middle of a statement keeps what joins it to the next.
    let joint = all.last().filter(|last| last.kind == Kind::Operator).map(|last| match last.text {
        "," => "NULL,".to_owned(),
        operator => format!("identity(NULL) {operator}"),
    });
    format!("{indent}{target}{}", BLANK.replace("NULL", joint.as_deref().unwrap_or("NULL")))
}

/// The name that a statement's target starts from: `table`, in `table$x[1]` and in `names(table)`.
fn root<'t>(target: &[Token<'t>]) -> Option<&'t str> {
    let is_called = |at: usize| target.get(at + 1).is_some_and(|next| next.text == "(");
    let (_, token) =
        target.iter().enumerate().find(|(at, token)| token.kind == Kind::Name && !is_called(*at))?;
    Some(token.text.trim_matches('`'))
}

pub fn names(source: &str) -> Names<'_> {
    let (all, mut names) = (tokens(source), Names::default());
    let is_field = |at: usize| at > 0 && ["$", "@", "::"].contains(&all[at - 1].text);
    let used = all.iter().enumerate().filter(|(at, token)| token.kind == Kind::Name && !is_field(*at));
    names.all = used.map(|(_, token)| token.text.trim_matches('`')).collect();
    for statement in statements(&all).into_iter().filter(|statement| !statement.is_in_function) {
        let own = &all[statement.tokens];
        let mut start = 0;
        for (at, token) in outermost(own).take_while(|(_, token)| token.text != "function") {
            match token.text {
                "<-" | "<<-" | "=" | "%<>%" => names.assigned.extend(root(&own[start..at])),
                "->" | "->>" | "for" => names.assigned.extend(root(&own[at + 1..])),
                _ => continue,
            }
            start = at + 1;
        }
    }
    names
}

/// The packages that the code attaches and, if `with_prefixes`, those that it names before `::`.
pub fn packages(source: &str, with_prefixes: bool) -> Vec<String> {
    let all = tokens(source);
    let package = |own: &[Token<'_>]| {
        let name = match [own[0].text, own[1].text, own[2].text] {
            ["library" | "require", "(", name] => name.trim_matches(['"', '\'']),
            [name, "::", _] if with_prefixes => name,
            _ => return None,
        };
        is_name(name).then(|| name.to_owned())
    };
    all.windows(3).filter_map(package).unique().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_work_from_a_starter() {
        let starter = "f <- function(x) {\n  s <- '#'\n  NULL\n}\n";
        for (code, expected) in [
            ("# Ann\n\nf<-function( x ) { # to do\n s <- '#'\n\n NULL }", Edit::None),
            ("# Only a comment", Edit::None),
            (&format!("library(dplyr)\n{starter}print(f(1))\n"), Edit::Slight),
            (&format!("{starter}source('mine.R')\n"), Edit::Work),
            (&starter.replace("'#'", "'# '"), Edit::Work),
            (&starter.replace('}', ""), Edit::Work),
        ] {
            assert_eq!(edit(starter, code), expected, "{code}");
        }
    }

    #[test]
    fn a_statement_goes_on_while_it_is_unfinished() {
        let code = "a <- x %>%\n  f()\nif (a)\n  b <- r\"-(\")\n)-\"\ng <- function() {\n  if (a) 1\n  else 2\n}; h(1,\n2)";
        assert_eq!(statement_lines(code), [0..2, 2..5, 5..9, 6..8, 8..10]);
    }

    #[test]
    fn finds_the_global_names_that_are_assigned() {
        let code = "a.b <- c <- 1\nnames(d)[1] = 'x'\n2 -> e\nfor (i in 1:2) {\n f$x <- i\n}\ng <- function(x) { y <- x }\nh(z = 1)";
        assert_eq!(names(code).assigned, ["a.b", "c", "d", "e", "i", "f", "g"]);
    }

    #[test]
    fn a_blank_keeps_only_the_target() {
        for (statement, kept) in [
            ("  x$a[i == 1] <- f(y = 2) # SOLUTION", "  x$a[i == 1] <- NULL"),
            ("f = function(x) {\n y <- x\n}", "f = NULL"),
            ("mean(x) -> m", "m <- NULL"),
            ("  total = sum(x), # SOLUTION", "  total = NULL,"),
            ("if (secret) y <- 1", "NULL"),
        ] {
            assert_eq!(blanked(statement), format!("{kept} # YOUR CODE HERE"));
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_can_be_read(code in r#"(f|é|<-|->|[(){}\[\]"'`#%;\\\n ]|r"\(|else|function|\PC){0,30}"#) {
            let lines = code.split('\n').count();
            proptest::prop_assert!(statement_lines(&code).iter().all(|own| own.start < own.end && own.end <= lines));
            proptest::prop_assert_eq!(edit(&code, &code), Edit::None);
            let _ = (names(&code), blanked(&code), definitions(&code, "f"), packages(&code, true));
        }
    }
}
