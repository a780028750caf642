use labcheck::render::html;

use super::{readers, samples};

#[test]
fn an_attempt() {
    let page = html::report(&samples::attempt());
    insta::assert_snapshot!(
        page.split_once("</style>").unwrap().1.replace("<li", "\n<li").replace("<details", "\n<details")
    );
}

#[test]
#[ignore = "needs html5lib"]
fn a_students_text_adds_no_element() {
    let expected = readers::elements(&html::report(&samples::quoting("`a`")));
    for report in samples::awkward() {
        assert_eq!(readers::elements(&html::report(&report)), expected);
    }
}

#[test]
fn every_style_applies_inside_the_report_only() {
    let page = html::report(&samples::attempt());
    let style = page.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
    let selectors =
        style.split('}').filter_map(|rule| rule.split_once('{')).flat_map(|(list, _)| list.split(','));
    assert_eq!(selectors.filter(|selector| !selector.contains(".labcheck")).collect::<Vec<_>>(), [""; 0]);
}
