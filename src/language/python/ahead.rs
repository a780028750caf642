//! The libraries that a warm interpreter imports once, so that each student's process need not.

/// A fixed list, since they are imported outside the sandbox. None of them leaves a thread running, which a fork
/// would lose.
const LIBRARIES: [&str; 23] = [
    "numpy",
    "pandas",
    "matplotlib.pyplot",
    "seaborn",
    "scipy.cluster.hierarchy",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.spatial",
    "scipy.stats",
    "sklearn.cluster",
    "sklearn.compose",
    "sklearn.datasets",
    "sklearn.decomposition",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "sklearn.metrics",
    "sklearn.model_selection",
    "sklearn.neighbors",
    "sklearn.pipeline",
    "sklearn.preprocessing",
    "sklearn.tree",
    "statsmodels.api",
    "statsmodels.formula.api",
];

/// Only what the code names, so that it finds nothing imported that it would not in a new interpreter.
pub fn modules(code: &str, is_notebook: bool) -> Vec<&'static str> {
    let lines: Vec<&str> = code.lines().filter(|line| line.contains("import ")).collect();
    let is_used = |module: &&str| lines.iter().any(|line| module.split('.').all(|name| line.contains(name)));
    ["random", "math"]
        .into_iter()
        .chain(LIBRARIES.into_iter().filter(is_used))
        .chain(is_notebook.then_some("_labcheck.notebook"))
        .collect()
}
