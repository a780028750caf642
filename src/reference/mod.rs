//! The mathematics, a file per topic, with no input or output.

pub mod covariance;
pub mod distributions;
pub mod kmeans;
pub mod linear;
pub mod linkage;
pub mod matrix;
pub mod moments;
pub mod optimum;
mod panel;
pub mod partition;
pub(crate) mod random;
pub mod scaler;
pub mod silhouette;
pub mod spectral;
