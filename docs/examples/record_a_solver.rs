//! Records all 250 launches of a solver in one file. Open the result with `upsweep solver.upsweep`.
//!
//! It takes 50 steps of conjugate gradients on A x = 1, where A has 2.1 on its diagonal and -1 beside it.

use upsweep::{Pool, Recorder, op::Sum};

const N: usize = 100_000;

fn dot(pool: &Pool, recorder: &mut Recorder, a: &[f64], b: &[f64]) -> upsweep::Result<f64> {
    pool.chunks((a, b)).record(recorder.named("dot")).reduce(&Sum::<f64>::new(), |_, (a, b), sum| {
        *sum += a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    })
}

fn main() -> upsweep::Result<()> {
    let [mut x, mut residual, mut direction, mut product] = [0.0, 1.0, 1.0, 0.0].map(|value| vec![value; N]);
    let (pool, mut recorder) = (Pool::new(2)?, Recorder::all("Conjugate gradients"));
    let mut squares = N as f64;

    for _ in 0..50 {
        pool.chunks(&mut product).record(recorder.named("multiply")).for_each(|rows, product| {
            let at = |j: usize| direction.get(j).copied().unwrap_or(0.0);
            rows.zip(product).for_each(|(i, out)| *out = 2.1 * at(i) - at(i.wrapping_sub(1)) - at(i + 1));
        })?;
        let step = squares / dot(&pool, &mut recorder, &direction, &product)?;
        let vectors = pool.chunks((&mut x, &direction, &mut residual, &product));
        vectors.record(recorder.named("step")).for_each(|_, (x, direction, residual, product)| {
            x.iter_mut().zip(direction).for_each(|(x, d)| *x += step * d);
            residual.iter_mut().zip(product).for_each(|(r, p)| *r -= step * p);
        })?;
        let next = dot(&pool, &mut recorder, &residual, &residual)?;
        let (vectors, kept) = (pool.chunks((&mut direction, &residual)), next / squares);
        vectors.record(recorder.named("turn")).for_each(|_, (direction, residual)| {
            direction.iter_mut().zip(residual).for_each(|(d, r)| *d = r + kept * *d);
        })?;
        squares = next;
    }
    println!("The residual is {:.1e}.", squares.sqrt());
    recorder.save("solver.upsweep")
}
