//! Times the clustering references for `references.py`, which passes the data on standard input.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use labcheck::reference::kmeans::Lloyd;
use labcheck::reference::linkage::{Method, linkage};
use labcheck::reference::matrix::Matrix;
use labcheck::reference::optimum::best_clustering;
use labcheck::reference::partition::Partition;
use labcheck::reference::silhouette::silhouette;
use serde::Deserialize;

#[derive(Deserialize)]
struct Job {
    function: String,
    points: Vec<Vec<f64>>,
    k: usize,
    steps: usize,
    runs: usize,
}

/// Runs a job once, and gives a number that the peer must also reach.
fn run(job: &Job, points: &Matrix) -> Result<f64> {
    let heights = |method| linkage(points, method).iter().map(|merge| merge.height).sum();
    Ok(match job.function.as_str() {
        "kmeans" => {
            let mut lloyd = Lloyd::new(points, Matrix::from_rows(&job.points[..job.k])?);
            (0..job.steps).all(|_| lloyd.cycle());
            lloyd.objective()
        }
        "single" => heights(Method::Single),
        "complete" => heights(Method::Complete),
        "average" => heights(Method::Average),
        "silhouette" => {
            let clusters = Partition::new((0..points.len()).map(|point| point % job.k));
            silhouette(points, &clusters).context("one cluster")?.iter().sum()
        }
        "best_clustering" => best_clustering(points, job.k).inertia(points),
        other => bail!("unknown function `{other}`"),
    })
}

fn main() -> Result<()> {
    if !std::env::args().any(|argument| argument == "--stdin") {
        println!("Run `python benches/references.py`, which drives this program.");
        return Ok(());
    }
    for line in std::io::stdin().lines() {
        let job: Job = serde_json::from_str(&line?)?;
        let points = Matrix::from_rows(&job.points)?;
        let (mut seconds, mut result) = (f64::INFINITY, 0.0);
        for _ in 0..job.runs {
            let start = Instant::now();
            result = black_box(run(&job, &points)?);
            seconds = seconds.min(start.elapsed().as_secs_f64());
        }
        println!("{}", serde_json::json!([seconds, result]));
    }
    Ok(())
}
