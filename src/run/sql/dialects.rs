//! What other databases write, and SQLite's way of writing it.

use super::tokens::tokens;

/// Pairs of patterns that SQLite lacks, separated by `|`, and what to write instead. In a pattern, `*` is any
/// token, `9` any number, `''` any string, and `'[` a string that holds `[`.
const FOREIGN: &[(&str, &str)] = &[
    ("DATE ''|TIMESTAMP ''|N ''|# 9", "the text alone in quotes, as in '2024-01-01'"),
    ("& &", "AND"),
    ("~ ''|REGEXP *|RLIKE *|SIMILAR TO", "LIKE or GLOB"),
    ("DBO .|PUBLIC .", "the table's name alone"),
    (": :", "CAST(x AS REAL) or CAST(x AS INTEGER)"),
    ("ISNULL (|NVL (", "COALESCE(x, 0)"),
    ("TOP 9|TOP (|FETCH FIRST|FETCH NEXT|ROWNUM <", "LIMIT n at the end of the query"),
    ("ILIKE *", "LIKE, which ignores letter case"),
    (
        "EXTRACT (|DATE_PART (|DATEPART (|YEAR (|MONTH (|DAY (",
        "CAST(strftime('%Y', d) AS INTEGER), with '%m' or '%d' for a month or a day",
    ),
    ("DATE_TRUNC (", "date(d, 'start of month')"),
    ("DATEDIFF (|DATE_DIFF (|TIMESTAMPDIFF (", "julianday(a) - julianday(b)"),
    ("DATEADD (|DATE_ADD (|DATE_SUB (|+ INTERVAL|- INTERVAL", "date(d, '+7 days')"),
    ("NOW (|GETDATE (|CURDATE (", "datetime('now')"),
    ("TO_CHAR (|DATE_FORMAT (", "strftime('%Y-%m', d)"),
    ("CONVERT (|TRY_CAST (|TO_NUMBER (", "CAST(x AS REAL)"),
    ("LEN (|CHAR_LENGTH (", "LENGTH(x)"),
    ("LEFT (|RIGHT (", "SUBSTR(x, 1, n) or SUBSTR(x, -n)"),
    ("CHARINDEX (|POSITION (|STRPOS (|LOCATE (", "INSTR(text, part)"),
    ("GREATEST (|LEAST (", "MAX(a, b) or MIN(a, b)"),
    (
        "STDDEV (|STDDEV_POP (|STDEVP (|VAR_POP (",
        "AVG(x * x) - AVG(x) * AVG(x) for a population's variance, and SQRT of that",
    ),
    (
        "STDEV (|STDDEV_SAMP (|VARIANCE (|VAR_SAMP (",
        "(SUM(x * x) - SUM(x) * AVG(x)) / (COUNT(x) - 1) for a sample's variance, and SQRT of that",
    ),
    ("DISTINCT ON|QUALIFY *", "ROW_NUMBER() OVER (…) in a subquery, and filter on that"),
    ("MINUS SELECT", "EXCEPT"),
    ("ANY (|SOME (|> ALL (|< ALL (|= ALL (", "IN (…), or compare with a subquery's MAX or MIN"),
    ("DECODE (|COUNT_IF (|COUNTIF (", "CASE WHEN … THEN … END"),
    ("BOOL_OR (|BOOL_AND (", "MAX(condition) or MIN(condition)"),
    ("ARRAY_AGG (|LISTAGG (|SEPARATOR *", "GROUP_CONCAT(x, ', ')"),
    ("JOIN LATERAL|, LATERAL|CROSS APPLY|OUTER APPLY", "a subquery among the selected columns"),
    ("DIV *", "a / b, which drops the remainder for integers"),
    ("SAFE_DIVIDE (", "1.0 * a / b, which is NULL when b is 0"),
    ("ROLLUP (|WITH ROLLUP|GROUPING SETS", "a second query for the totals, after UNION ALL"),
    ("FROM DUAL", "SELECT with no FROM"),
    ("#", "-- to start a comment"),
    ("‘|’|“|”", "straight quotes, as in 'text'"),
];

/// As [`FOREIGN`], for spellings that SQLite accepts but gives another meaning.
const MISREAD: &[(&str, &str)] = &[
    ("AS DATE )|AS DATETIME )|AS TIMESTAMP )|AS TIME )", "date(d) or datetime(d)"),
    ("+ ''|'' +", "a || b to join texts"),
    ("FORMAT ( * , ''", "strftime('%Y', d)"),
    ("LIKE '[", "GLOB, with * for any text"),
];

pub struct Foreign<'q> {
    /// The byte at which it starts.
    pub offset: usize,
    pub written: &'q str,
    pub instead: &'static str,
}

/// The foreign spelling that is nearest to the byte `near`.
pub fn foreign(query: &str, near: usize) -> Option<Foreign<'_>> {
    nearest(FOREIGN, query, near)
}

/// The first spelling in the query that SQLite accepts but reads differently from other databases.
pub fn misread(query: &str) -> Option<Foreign<'_>> {
    nearest(MISREAD, query, 0)
}

fn nearest<'q>(spellings: &[(&str, &'static str)], query: &'q str, near: usize) -> Option<Foreign<'q>> {
    let tokens = tokens(query);
    let fits = |wanted: &str, token: &str| match wanted {
        "*" => !["FROM", ",", ")", "."].iter().any(|word| word.eq_ignore_ascii_case(token)),
        "9" => token.starts_with(|c: char| c.is_ascii_digit()),
        "''" | "'[" => token.starts_with('\'') && token.contains(&wanted[1..]),
        _ => wanted.eq_ignore_ascii_case(token),
    };
    let mut found = Vec::new();
    for (patterns, instead) in spellings {
        for pattern in patterns.split('|').map(|pattern| pattern.split(' ').collect::<Vec<_>>()) {
            let is_match = |run: &&[std::ops::Range<usize>]| {
                pattern.iter().zip(*run).all(|(wanted, at)| fits(wanted, &query[at.clone()]))
            };
            let named = pattern.iter().take_while(|wanted| !["(", ")", "*", "9"].contains(wanted)).count();
            found.extend(tokens.windows(pattern.len()).filter(is_match).map(|run| Foreign {
                offset: run[0].start,
                written: &query[run[0].start..run[named - 1].end],
                instead,
            }));
        }
    }
    found.into_iter().min_by_key(|foreign| foreign.offset.abs_diff(near))
}
