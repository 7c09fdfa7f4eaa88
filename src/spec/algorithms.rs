//! The list of algorithms. Each line names the type in `pattern/` that knows all the rest.

use crate::named::named_enum;

/// Hands the list to the macro `$then`. A new line goes last, since programs may rely on the order.
macro_rules! algorithms {
    ($then:ident) => {
        $then! {
            /// Workers fold chunks of a range, and their values are joined
            #[default]
            RangeReduce = "range-reduce" => range::RangeReduce,
            /// Workers fold tiles of a multi-dimensional range (CPU)
            MdrangeReduce = "mdrange-reduce" => tiles::TiledReduce,
            /// Each team folds rows, which its members share
            TeamReduce = "team-reduce" => teams::TeamReduce,
            /// Total each block, scan the totals, rescan each block (CPU)
            TwoPassScan = "two-pass-scan" => two_pass::TwoPassScan,
            /// Totals go up a pyramid of levels, and prefixes come down
            HierarchicalScan = "hierarchical-scan" => hierarchical::HierarchicalScan,
            /// Each tile looks back over earlier tiles, so the data is read once
            SinglePassScan = "single-pass-scan" => single_pass::SinglePassScan,
            /// A scan network with the fewest steps and the most operations
            KoggeStone = "kogge-stone" => network::scans::KoggeStone,
            /// A scan network that halves and conquers, with wide fan-out
            Sklansky = "sklansky" => network::scans::Sklansky,
            /// A scan network with few operations: a tree up, and another down
            BrentKung = "brent-kung" => network::scans::BrentKung,
            /// A scan network that sweeps up, clears the root and sweeps down
            Blelloch = "blelloch" => network::scans::Blelloch,
            /// A reduction that adds one item after another
            SerialReduce = "serial-reduce" => network::trees::SerialReduce,
            /// A reduction tree that joins adjacent pairs
            PairwiseReduce = "pairwise-reduce" => network::trees::PairwiseReduce,
            /// A reduction tree that folds the upper half onto the lower
            StridedReduce = "strided-reduce" => network::trees::StridedReduce,
            /// A scan network that leaves its even lanes to one last step
            HanCarlson = "han-carlson" => network::scans::HanCarlson,
            /// Keeps the items that pass a test; a scan of the flags gives each its place
            Compact = "compact" => compaction::Compaction,
            /// For each digit: count, scan the counts, and move the keys in their order
            RadixSort = "radix-sort" => sort::RadixSort,
            /// A sparse matrix times a vector, split by rows, by teams or by merge path
            Spmv = "spmv" => sparse::SparseProduct,
        }
    };
}
pub(crate) use algorithms;

macro_rules! declare {
    ($(#[doc = $help:literal] $(#[$default:ident])? $variant:ident = $name:literal => $family:path,)*) => {
        named_enum! {
            /// A parallel pattern.
            pub enum Algorithm as "algorithm" {
                $(#[doc = $help] $(#[$default])? $variant = $name,)*
            }
        }
    };
}
algorithms!(declare);

/// What is used where the caller names no algorithm.
impl Algorithm {
    /// For a scan of the user's own loop or slice.
    pub(crate) const LOOP_SCAN: Self = Self::SinglePassScan;
    /// For code to paste: the scan that any library's threads can run.
    #[cfg(feature = "cli")]
    pub(crate) const BLOCK_SCAN: Self = Self::TwoPassScan;
    /// For a scan that overwrites a GPU buffer.
    #[cfg(feature = "gpu")]
    pub(crate) const BUFFER_SCAN: Self = Self::HierarchicalScan;
    /// For the items of a GPU buffer that pass a test.
    #[cfg(feature = "gpu")]
    pub(crate) const BUFFER_FILTER: Self = Self::Compact;
    #[cfg(feature = "gpu")]
    pub(crate) const BUFFER_SORT: Self = Self::RadixSort;
    /// For an operator that only networks take.
    pub(crate) const NETWORK: Self = Self::Sklansky;
}
