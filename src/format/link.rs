//! Links: a preset and a moment of it, in the part of an address that is never sent to a server.

use std::io::Read;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::read::ZlibDecoder;
use serde::{Deserialize, Serialize};

use crate::data::{Source, Workload};
use crate::error::{refuse, within};
use crate::op::own::tokens;
use crate::spec::{Brief, Preset, RunSpec, Step, read_ron};
use crate::text::{grouped, quoted, suggest, too_new};
use crate::{Error, Result};

const VERSION: u32 = 1;
const MOST_CHARACTERS: u64 = 32_000;
const MOST_UNPACKED: u64 = 256 << 10;
/// Roughly in nanoseconds of one core. More than this may take seconds, or hundreds of megabytes.
const HEAVY: u64 = 1 << 25;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Link {
    /// Of a lesson that is built in, in place of `preset`.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    pub preset: Preset,
    /// A lesson's, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// The view and the playhead.
    #[serde(serialize_with = "Brief::serialize")]
    pub shown: Step,
}

impl Link {
    /// What stands before the `#` where no page is known.
    pub const NO_SITE: &str = "upsweep:";

    /// Nothing if `address` is not meant as a link.
    pub fn in_address(address: &Path) -> Option<Result<Self>> {
        let address = address.to_str()?.trim();
        let (site, fragment) = address.split_once('#')?;
        let is_link = ["http://", "https://", Self::NO_SITE].iter().any(|scheme| site.starts_with(scheme));
        is_link.then(|| {
            Self::read(fragment)
                .map_err(|error| Error::Invalid(format!("the link cannot be opened: {error}")))
        })
    }

    fn read(fragment: &str) -> Result<Self> {
        within("its length", fragment.len() as u64, 0..=MOST_CHARACTERS, "characters")?;
        let versioned = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.'));
        let Some((Ok(version), packed)) = versioned.map(|(version, packed)| (version.parse(), packed)) else {
            return Self { name: Some(fragment.to_owned()), ..Self::default() }.checked();
        };
        too_new("link", version, VERSION).map_or(Ok(()), |reason| Err(Error::Invalid(reason)))?;
        let mut text = String::new();
        let unpack =
            |bytes: Vec<u8>| ZlibDecoder::new(&*bytes).take(MOST_UNPACKED + 1).read_to_string(&mut text).ok();
        if URL_SAFE_NO_PAD.decode(packed).ok().and_then(unpack).is_none() {
            refuse!("it has been cut short or changed; copy all of it");
        }
        within("its unpacked size", text.len() as u64, 0..=MOST_UNPACKED, "bytes")?;
        read_ron::<Self>(&text).map_err(Error::Invalid)?.checked()
    }

    fn checked(mut self) -> Result<Self> {
        if let Some(name) = self.name.take() {
            let Some((_, preset)) = Preset::built_in().find(|(own, _)| *own == name) else {
                let names = Vec::from_iter(Preset::built_in().map(|(name, _)| name));
                refuse!("there is no built-in preset {}; {}", quoted(&name), suggest(&name, &names));
            };
            self.preset = preset;
        }
        self.preset = self.preset.checked().map_err(Error::Invalid)?;
        self.shown.check().map_err(Error::Invalid)?;
        // A stranger's link must not read this machine's files.
        let shown = self
            .preset
            .steps
            .iter()
            .flat_map(|step| step.card.iter().chain(&step.sweep).chain(&step.program));
        let is_file = |path: &Path| path.extension().is_some() || path.components().count() > 1;
        let reads = |run: RunSpec| run.data.path().is_some() || run.costs.is_some() || run.vector.is_some();
        if shown.into_iter().any(|path| is_file(path)) || self.runs().any(reads) {
            refuse!("a link cannot name a file; send a preset together with its data");
        }
        Ok(self)
    }

    /// What follows the `#`.
    #[cfg(feature = "gui")]
    pub fn fragment(preset: Preset, step: Option<usize>, shown: Step) -> Result<String> {
        let mut link = Self { name: None, preset, step, shown }.checked()?;
        let is_it = |(_, own): &(_, Preset)| !own.steps.is_empty() && *own == link.preset;
        if let Some((name, _)) = Preset::built_in().find(is_it) {
            (link.name, link.preset) = (Some(name.to_owned()), Preset::default());
        }
        let text =
            crate::spec::ron_options().to_string(&link).map_err(|error| Error::Invalid(error.to_string()))?;
        let mut packed = Vec::new();
        let packing = flate2::read::ZlibEncoder::new(text.as_bytes(), flate2::Compression::best())
            .read_to_end(&mut packed);
        packing.map_err(|error| Error::Invalid(error.to_string()))?;
        let fragment = format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed));
        Self::read(&fragment).map(|_| fragment)
    }

    /// The settings of the preset, and of each step and trial.
    fn runs(&self) -> impl Iterator<Item = RunSpec> {
        let steps = self.preset.steps.iter().scan(self.preset.run.clone(), |run, step| {
            *run = step.change.applied_to(run.clone());
            let (run, trials) = (run.clone(), step.goal.iter().flat_map(|goal| &goal.trials));
            Some(
                [run.clone()]
                    .into_iter()
                    .chain(trials.map(move |trial| trial.change.applied_to(run.clone()))),
            )
        });
        [self.preset.run.clone()].into_iter().chain(steps.flatten())
    }

    /// Why someone should be asked before it is run.
    pub fn weight(&self) -> Option<String> {
        let is_built_in =
            Preset::built_in().any(|(_, own)| own.run == self.preset.run && own.steps == self.preset.steps);
        let (cost, items) = self.runs().map(|run| (cost_of(&run), items_of(&run))).max()?;
        (cost > HEAVY && !is_built_in).then(|| {
            format!(
                "{} asks for a run of {} items that may take long, or need much memory",
                quoted(&self.preset.title),
                grouped(items)
            )
        })
    }
}

fn items_of(run: &RunSpec) -> u64 {
    match &run.data {
        Source::Generate { length: Some(length), .. } => *length,
        Source::Values(text) => text.len().div_ceil(2) as u64,
        _ if !run.extents.is_empty() => run.extents.iter().fold(1, |items, side| side.saturating_mul(items)),
        _ if run.algorithm.is_network() => 16,
        _ => run.league.map_or(1 << 16, |rows| rows.saturating_mul(64)),
    }
}

/// An estimate that errs on the high side, and needs no plan.
fn cost_of(run: &RunSpec) -> u64 {
    let operator = match &run.kernel {
        // A loop, or calls of calls, can take all the steps that an operator is allowed.
        Some(text)
            if tokens(text).any(|(_, it)| ["for", "while", "loop"].contains(&it))
                || text.matches("fn").count() > 8 =>
        {
            1 << 18
        }
        Some(text) => text.len().max(256) as u64,
        None => run.tuple.saturating_mul(if run.op.has_bins() { run.bins } else { 1 }),
    };
    let workload = if run.workload == Workload::Uniform { 0 } else { 128 };
    let (items, repeats) = (items_of(run), run.repeat.unwrap_or(1));
    let pieces = run.chunk.map_or(0, |chunk| items / chunk.max(1)).max(run.league.unwrap_or(0));
    let threads = if run.is_simulated() { 0 } else { run.threads.unwrap_or(0) };
    let members = run.team_size.unwrap_or(1).saturating_mul(64);
    let parts = [(items, operator.saturating_add(workload)), (pieces, members), (threads, 1 << 18)];
    parts
        .iter()
        .fold(0u64, |sum, (count, each)| sum.saturating_add(count.saturating_mul(*each)))
        .saturating_mul(repeats)
}
