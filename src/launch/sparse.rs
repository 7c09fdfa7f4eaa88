//! A sparse matrix times a vector.

use super::space::Matrix;
use super::{Launch, Nothing, recorded};
use crate::Result;
use crate::cpu::Pool;
use crate::error::refuse;
use crate::op::Element;
use crate::pattern::{Product, Shared, sparse_tracks};
use crate::spec::Split;
use crate::trace::Record;

/// A sparse matrix in compressed rows, which has been checked once and can be multiplied many times.
#[derive(Clone, Copy, Debug)]
pub struct Csr<'a, T> {
    width: usize,
    starts: &'a [u32],
    columns: &'a [u32],
    values: &'a [T],
}

impl<'a, T: Element> Csr<'a, T> {
    /// A matrix of `width` columns. Row `i` has the entries from `starts[i]` up to `starts[i + 1]`.
    pub fn new(width: usize, starts: &'a [u32], columns: &'a [u32], values: &'a [T]) -> Result<Self> {
        let (count, last) = (values.len(), starts.last().map(|last| *last as usize));
        if columns.len() != count {
            refuse!("there are {} columns for {count} values", columns.len());
        } else if (starts.first(), last) != (Some(&0), Some(count)) || !starts.is_sorted() {
            refuse!("the rows' starts must run from 0 to {count}, the count of entries, and never fall");
        } else if let Some(entry) = columns.iter().position(|column| *column as usize >= width) {
            refuse!("entry {entry} is in column {}, and the matrix has {width} columns", columns[entry]);
        }
        Ok(Self { width, starts, columns, values })
    }
}

impl Pool {
    /// The product of `matrix` and a vector.
    ///
    /// ```
    /// use upsweep::{Csr, Pool, Split};
    ///
    /// let (matrix, mut product) = (Csr::new(3, &[0, 2, 2, 3], &[0, 2, 1], &[1.0, 2.0, 3.0])?, [0.0; 3]);
    /// Pool::new(2)?.matrix(matrix).split(Split::Rows).multiply(&[1.0, 10.0, 100.0], &mut product)?;
    /// assert_eq!(product, [201.0, 0.0, 30.0]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn matrix<'a, T>(&'a self, matrix: Csr<'a, T>) -> Launch<'a, Matrix<'a, T>> {
        Launch::new(self, Matrix { matrix, split: Split::default(), team_size: None })
    }
}

impl<T: Element> Launch<'_, Matrix<'_, T>> {
    /// How the matrix is shared out; by merge path at first. A chunk counts rows, or steps of that path.
    pub fn split(mut self, split: Split) -> Self {
        self.space.split = split;
        self
    }

    /// The members of a team, where it is split by teams; automatic at first.
    pub fn members(mut self, members: usize) -> Self {
        self.space.team_size = Some(members as u64);
        self
    }

    /// Writes a number for each row into `product`.
    pub fn multiply(self, vector: &[T], product: &mut [T]) -> Result<()> {
        let Self {
            settings,
            recorder,
            space: Matrix { matrix: Csr { width, starts, columns, values }, split, team_size },
            ..
        } = self;
        if (vector.len(), product.len()) != (width, starts.len() - 1) {
            let (rows, read, written) = (starts.len() - 1, vector.len(), product.len());
            refuse!(
                "the matrix is {rows} by {width}, but the vector has {read} numbers and the product room for {written}"
            );
        }
        let shared = Shared::new(split, starts, settings.policy, (settings.pool.threads(), team_size))?;
        let (job, by_path) = (Product { starts, columns, values, vector }, split == Split::MergePath);
        recorded!(recorder, &Nothing, shared.summary(starts), |record| {
            job.run(settings.workers(), (&shared, None), product, record).map(|()| {
                let output = |row: usize| product[row].into();
                record
                    .live()
                    .into_iter()
                    .for_each(|live| sparse_tracks(live.trace_mut(), starts, by_path, output));
            })
        })
    }
}
