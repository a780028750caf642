//! A zip of the students' pages, named so that their LMS can hand them back.

use std::io::{Seek, Write};

use anyhow::Result;
use rayon::prelude::*;
use zip::ZipWriter;
use zip::write::{PreparedZipFile, SimpleFileOptions};

use crate::batch::intake::Handin;
use crate::batch::store::{REPORT_HTML, Reports};
use crate::class::Row;

pub const FEEDBACK: &str = "feedback.zip";
/// How many pages are in memory at once.
const PAGES_AT_ONCE: usize = 256;

/// Zips the page of every student who has a score.
pub fn feedback(file: impl Write + Seek, handins: &[Handin], rows: &[Row], reports: &Reports) -> Result<()> {
    let pages: Vec<(String, &str)> = (handins.iter().zip(rows))
        .filter_map(|(handin, row)| {
            let folder = row.folder.as_deref().filter(|_| row.score.is_some())?;
            Some((handin.feedback_name.clone().unwrap_or_else(|| format!("{folder}.html")), folder))
        })
        .collect();
    let options = SimpleFileOptions::default().compression_level(Some(1));
    let compress = |(name, folder): &(String, &str)| {
        Ok(PreparedZipFile::from_data(name, options, &reports.latest(folder, REPORT_HTML)?)?)
    };
    let mut zip = ZipWriter::new(file);
    for some in pages.chunks(PAGES_AT_ONCE) {
        for page in some.par_iter().map(compress).collect::<Result<Vec<_>>>()? {
            zip.add_prepared_file(page)?;
        }
    }
    zip.finish()?;
    Ok(())
}
