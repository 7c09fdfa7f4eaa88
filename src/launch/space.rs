//! What a [`Launch`](crate::Launch) runs over, and whether it is verified. These types only select its methods.

use crate::plan::{TeamShape, Tiling};

/// A range of indices, from [`Pool::range`](crate::Pool::range).
#[derive(Debug)]
pub struct Indices(pub(super) std::ops::Range<usize>);

/// A multi-dimensional range, from [`Pool::tiles`](crate::Pool::tiles).
#[derive(Debug)]
pub struct Tiles<const RANK: usize>(pub(super) Tiling);

/// A league of teams, from [`Pool::teams`](crate::Pool::teams).
#[derive(Debug)]
pub struct Teams(pub(super) TeamShape);

/// A slice that is read, from [`Pool::slice`](crate::Pool::slice).
#[derive(Debug)]
pub struct Slice<'a, T> {
    pub(super) items: &'a [T],
    pub(super) exclusive: bool,
}

/// A slice that is scanned in place, from [`Pool::slice_mut`](crate::Pool::slice_mut).
#[derive(Debug)]
pub struct SliceMut<'a, T> {
    pub(super) items: &'a mut [T],
    pub(super) exclusive: bool,
}

/// A slice that is read in segments, from [`Launch::segments`](crate::Launch::segments).
#[derive(Debug)]
pub struct Segments<'a, T> {
    pub(super) slice: Slice<'a, T>,
    pub(super) offsets: &'a [usize],
    pub(super) initial: Option<T>,
}

/// A slice that is scanned in place, in segments.
#[derive(Debug)]
pub struct SegmentsMut<'a, T> {
    pub(super) slice: SliceMut<'a, T>,
    pub(super) offsets: &'a [usize],
    pub(super) initial: Option<T>,
    pub(super) reverse: bool,
}

/// A sparse matrix, from [`Pool::matrix`](crate::Pool::matrix).
#[derive(Debug)]
pub struct Matrix<'a, T> {
    pub(super) matrix: crate::Csr<'a, T>,
    pub(super) split: crate::Split,
    pub(super) team_size: Option<u64>,
}

/// Slices that are handed out in chunks, from [`Pool::chunks`](crate::Pool::chunks).
#[derive(Debug)]
pub struct Chunks<P>(pub(super) P);

/// A launch whose values are taken on trust.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unverified;

/// A launch whose values are checked, from [`Launch::verified`](crate::Launch::verified).
#[derive(Debug)]
#[non_exhaustive]
pub struct Verified;

/// The spaces that can be scanned.
pub trait Scannable {}

impl Scannable for Indices {}
impl<T> Scannable for Slice<'_, T> {}
impl<T> Scannable for SliceMut<'_, T> {}
impl<T> Scannable for Segments<'_, T> {}
impl<T> Scannable for SegmentsMut<'_, T> {}
