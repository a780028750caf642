//! A written answer in a notebook's cell: its prose, or its code and pictures.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::kinds::kind::{Job, Judged, Verdict};
use crate::report::{Evidence, Kind, Location, Status};
use crate::spec::Part;
use crate::submission::cells::Cells;
use crate::submission::find::Found;
use crate::text::notebook::{Cell, Picture};
use crate::text::{count, hex};

const MAX_PICTURES: usize = 8;
const MAX_PICTURE_BYTES: usize = 8 << 20;

pub fn judge(job: &Job<'_>, part: &Part, judged: &mut Judged) -> Verdict {
    let missing = Verdict::new(Status::Missing, "Not answered yet.");
    let Some((lab, tag)) = job.instance.exercise.lab.as_ref().zip(part.cell.as_ref()) else { return missing };
    let found = job.submission.file(&lab.file.name);
    let (Some(starter), Found::File { path, notebook: Some(notebook), .. }) = (&lab.starter, found) else {
        return Verdict::unusable_file(found).unwrap_or(missing);
    };
    let cells = Cells::new(starter, notebook);
    let places = cells.answer(tag);
    let Some((&first, &last)) = places.first().zip(places.last()) else {
        let written = job.instance.exercise.parts.iter().filter(|own| own.kind == Kind::Written);
        let others = written.filter_map(|own| own.cell.as_deref()).filter(|own| own != tag).collect_vec();
        if let Some(at) = cells.stray_answer(tag, &others) {
            let state = if cells.own.iter().any(|cell| cell.has_tag(tag)) { "blank" } else { "gone" };
            let doubt = format!(
                "the cell tagged `{tag}` is {state}, and its answer may be in {}",
                cells.own[at].name(at)
            );
            judged.notes.push(format!("In {path}, {doubt}."));
            judged.holds.push(doubt.into());
        }
        return missing;
    };
    let failures = judged.skipped.iter().filter(|own| places.contains(&(own.cell - 1))).collect_vec();
    // What the code draws now counts. Saved pictures may be old, so they are shown only where it draws none or fails.
    let of_cell = |at: &usize| {
        let drawn = judged.pictures.get(&(at + 1)).map_or(&[][..], Vec::as_slice);
        let saved = cells.own[*at].pictures.iter().filter(|_| drawn.is_empty() || !failures.is_empty());
        let both = saved
            .map(|picture| (picture, "saved in"))
            .chain(drawn.iter().map(|picture| (picture, "drawn by")));
        both.map(|(picture, how)| (picture, format!("a picture {how} {}", cells.own[*at].name(*at))))
            .collect_vec()
    };
    let all = places.iter().flat_map(of_cell).collect_vec();
    let image = |(Picture { media_type, base64 }, label): &(&Picture, String)| Evidence::Image {
        label: label.clone(),
        media_type: (*media_type).to_owned(),
        base64: base64.to_string(),
    };
    let mut evidence = all
        .iter()
        .filter(|(picture, _)| picture.base64.len() <= MAX_PICTURE_BYTES)
        .take(MAX_PICTURES)
        .map(image)
        .collect_vec();
    let left_out = all.len() - evidence.len();
    let errors = failures.iter().map(|own| &own.description).unique().join("\n");
    evidence.splice(
        ..0,
        (!errors.is_empty())
            .then(|| Evidence::Code { label: "not all of it ran, because of".to_owned(), text: errors }),
    );
    // With no picture, a marker would see nothing of work that may be right.
    if all.is_empty() {
        let lacks = failures.iter().filter_map(|own| own.lack.clone()).unique();
        let new = lacks.filter(|lack| !judged.holds.contains(lack)).collect_vec();
        judged.holds.extend(new);
    }
    let detail = match left_out {
        0 => "A person will mark this.".to_owned(),
        _ => format!(
            "A person will mark this. It has {}, too large or too many to show.",
            count(left_out, "more picture")
        ),
    };
    Verdict {
        answer: Some(places.iter().map(|at| cells.own[*at].source.trim()).join("\n\n")),
        location: Some(Location::in_cell(path, first + 1, &cells.own[first], 1)),
        basis: (!all.is_empty() || !failures.is_empty())
            .then(|| basis(&cells.own[..=last], &places, failures.len())),
        has_remark: left_out > 0,
        evidence,
        ..Verdict::new(Status::Pending, detail)
    }
}

/// A picture's bytes change with the plotting library, so one that is drawn is known by all the code up to it,
/// and by how many of its own statements failed.
fn basis(cells: &[Cell], answer: &[usize], failures: usize) -> String {
    let is_drawn = answer.iter().any(|at| cells[*at].is_code);
    let code =
        cells.iter().filter(|cell| cell.runs && is_drawn).flat_map(|cell| cell.source.split_whitespace());
    let pasted =
        answer.iter().map(|at| &cells[*at]).filter(|cell| !cell.is_code).flat_map(|cell| &cell.pictures);
    let mut facts =
        code.chain(pasted.map(|picture| &*picture.base64)).chain(std::iter::repeat_n("failed", failures));
    hex(&Sha256::digest(facts.join(" "))[..8])
}
