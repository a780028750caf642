//! Installing Python's modules where an export runs.

use itertools::Itertools;

use crate::language::Image;

pub fn pip_install(image: &Image<'_>, modules: &[&str]) -> Result<Vec<String>, String> {
    let packages = shlex::try_join(modules.iter().map(|module| package(module)).unique());
    let packages = packages.map_err(|error| error.to_string())?;
    let command = format!("{} -m pip install --quiet {packages}", image.python);
    Ok((!modules.is_empty()).then_some(command).into_iter().collect())
}

/// The name by which pip knows a module.
fn package(module: &str) -> &str {
    match module {
        "sklearn" => "scikit-learn",
        "skimage" => "scikit-image",
        "IPython" => "ipython",
        "PIL" => "pillow",
        "cv2" => "opencv-python-headless",
        "yaml" => "PyYAML",
        "bs4" => "beautifulsoup4",
        same => same,
    }
}
