//! Sweeps, predictions and diagnoses.
