//! Records all 250 launches of a solver in one file. Open the result with `upsweep solver.upsweep`.
//!
//! It takes 50 steps of conjugate gradients on A x = 1, where A has 2.1 on its diagonal and -1 beside it.

use crossbeam_utils::atomic::AtomicCell;
use upsweep::{Pool, Recorder, op::Sum};

const N: usize = 100_000;

fn main() -> upsweep::Result<()> {
    let vector = |value: f64| Vec::from_iter((0..N).map(|_| AtomicCell::new(value)));
    let (x, residual, direction, product) = (vector(0.0), vector(1.0), vector(1.0), vector(0.0));
    let (pool, mut recorder) = (Pool::new(2)?, Recorder::all("Conjugate gradients"));
    let rows = || pool.range(0..N);
    let mut squares = N as f64;

    for _ in 0..50 {
        rows().record(recorder.named("multiply")).for_each(|i| {
            let at = |j: usize| direction.get(j).map_or(0.0, AtomicCell::load);
            product[i].store(2.1 * at(i) - at(i.wrapping_sub(1)) - at(i + 1));
        })?;
        let curvature = rows()
            .record(recorder.named("dot"))
            .reduce(&Sum::<f64>::new(), |i, sum| *sum += direction[i].load() * product[i].load())?;
        let step = squares / curvature;
        rows().record(recorder.named("step")).for_each(|i| {
            x[i].store(x[i].load() + step * direction[i].load());
            residual[i].store(residual[i].load() - step * product[i].load());
        })?;
        let next = rows()
            .record(recorder.named("dot"))
            .reduce(&Sum::<f64>::new(), |i, sum| *sum += residual[i].load().powi(2))?;
        rows()
            .record(recorder.named("turn"))
            .for_each(|i| direction[i].store(residual[i].load() + next / squares * direction[i].load()))?;
        squares = next;
    }
    println!("The residual is {:.1e}.", squares.sqrt());
    recorder.save("solver.upsweep")
}
