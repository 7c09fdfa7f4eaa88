//! Time, speed-up or bandwidth along one axis, with a curve for each combination of the others.

use eframe::egui::{Align2, RichText, Ui, vec2};
use egui_plot::{GridMark, HLine, Legend, Line, LineStyle, Plot, PlotPoint, PlotUi, Points, Text};

use super::amdahl;
use super::cell_name::{name_of, summary};
use crate::app::{Action, Chart, TuneAction};
use crate::gui::theme::{self, Theme};
use crate::text::{duration, significant};
use crate::tune::{Amdahl, Cell, Setting, Sweep};

/// How near the pointer must be to a point, in points.
const REACH: f32 = 28.0;
const LEAST_TICK_GAP: f64 = 44.0;
const LETTER_WIDTH: f64 = 6.0;
const LEAST_LABELLED: f64 = 400.0;
const COPY: &str = "a copy in the host's memory";
const ONLY_CURVE: &str = "median and its interval";
/// Beyond this, a legend would cover the curves, so their names are left to the tooltip.
const MOST_NAMED: usize = 8;

/// A cell's place, and the ends of its interval.
struct Mark {
    cell: usize,
    x: f64,
    y: [f64; 3],
}

/// The middle, low and high of what `chart` shows. Times are logarithms, since they span decades. So are
/// speed-ups and their threads, which makes perfect scaling a straight line.
fn heights(sweep: &Sweep, cell: &Cell, chart: Chart) -> Option<[f64; 3]> {
    let time = sweep.score(cell).filter(|_| cell.status.is_right())?;
    let spread = |rate: f64| [rate, rate * time.median / time.high, rate * time.median / time.low];
    let heights = match chart {
        Chart::Map | Chart::Time => [time.median, time.low, time.high].map(f64::log10),
        Chart::SpeedUp => spread(sweep.speed_up(cell)?.0).map(f64::log10),
        Chart::Bandwidth => spread(cell.gigabytes_per_second()?),
    };
    heights.iter().all(|height| height.is_finite()).then_some(heights)
}

pub fn show(ui: &mut Ui, sweep: &Sweep, chart: Chart, actions: &mut Vec<Action>) {
    let by_threads = sweep.axis_of(Setting::Threads).filter(|_| chart == Chart::SpeedUp);
    let Some(along) = by_threads.or(sweep.axes.len().checked_sub(1)) else { return };
    let (axis, theme) = (&sweep.axes[along], Theme::of(ui));
    let place = |position: usize| match by_threads {
        Some(_) => {
            let planned = || {
                sweep
                    .cells
                    .iter()
                    .filter(|cell| cell.coordinates[along] == position)
                    .find_map(|cell| cell.plan.threads)
            };
            (axis.values[position].count().or_else(planned).unwrap_or(1).max(1) as f64).log2()
        }
        None => position as f64,
    };
    let places = Vec::from_iter((0..axis.values.len()).map(place));
    let (first, last) = places.iter().fold((f64::MAX, 0.0), |(first, last), x| (x.min(first), x.max(last)));
    let mut curves: Vec<(String, Vec<Mark>)> = Vec::new();
    for (index, cell) in sweep.cells.iter().enumerate() {
        let (name, Some(&x)) = (name_of(sweep, cell, Some(along)), places.get(cell.coordinates[along]))
        else {
            continue;
        };
        let curve = curves.iter().position(|(own, _)| *own == name).unwrap_or(curves.len());
        curves.resize_with(curves.len().max(curve + 1), || (name.clone(), Vec::new()));
        curves[curve].1.extend(heights(sweep, cell, chart).map(|y| Mark { cell: index, x, y }));
    }
    curves.iter_mut().for_each(|(_, marks)| marks.sort_by(|a, b| a.x.total_cmp(&b.x)));
    let marks = || curves.iter().flat_map(|(_, marks)| marks);
    let copy_speed = sweep.copy_speed.filter(|_| chart == Chart::Bandwidth);

    let y_title = match chart {
        Chart::Map | Chart::Time => "time (log scale)",
        Chart::SpeedUp => "speed-up (log scale)",
        Chart::Bandwidth => "bytes read and written (GB/s)",
    };
    let x_title =
        axis.setting.title().to_lowercase() + if by_threads.is_some() { " (log scale)" } else { "" };
    // The legend gets a strip of its own, except under the speed-up's diagonal, where no curve goes.
    let names = curves
        .iter()
        .filter(|_| curves.len() <= MOST_NAMED)
        .map(|(name, _)| if name.is_empty() { ONLY_CURVE } else { name });
    let longest =
        names.chain(copy_speed.map(|_| COPY)).map(str::len).max().filter(|_| chart != Chart::SpeedUp);
    let whole = f64::from(ui.available_width());
    let strip = longest.map_or(0.0, |letters| 60.0 + 7.0 * letters as f64).min(0.45 * whole);
    let room = whole - strip;
    let letters = axis.values.iter().map(|value| value.to_string().len()).max().unwrap_or(0);
    let gap = LEAST_TICK_GAP.max(LETTER_WIDTH * letters as f64);
    let mut plot = Plot::new(("sweep", chart as u8))
        .reset()
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_crosshair(false)
        .show_x(false)
        .show_y(false)
        .show_background(false)
        .grid_color(theme.line)
        .set_margin_fraction(vec2(0.0, 0.1))
        .include_x(first - (0.5 * gap / room * (last - first + 0.8)).max(0.4))
        .include_x(last + 0.4 + (last - first + 0.8) * strip / room)
        .x_axis_label(x_title)
        .y_axis_label(y_title)
        .y_axis_min_width(64.0)
        .x_grid_spacer(|_| {
            let (mut marks, least) = (Vec::<GridMark>::new(), gap / room * (last - first + 0.8));
            for &value in &places {
                if marks.iter().all(|mark| (mark.value - value).abs() >= least) {
                    marks.push(GridMark { value, step_size: last - first + 1.0 });
                }
            }
            marks
        })
        .x_axis_formatter(|mark, _| {
            places
                .iter()
                .position(|x| *x == mark.value)
                .map(|at| axis.values[at].to_string())
                .unwrap_or_default()
        })
        .y_grid_spacer(move |input| ticks(input.bounds, chart != Chart::Bandwidth))
        .y_axis_formatter(move |mark, _| match chart {
            Chart::Map | Chart::Time => duration(10f64.powf(mark.value)),
            Chart::SpeedUp => format!("{}×", significant(10f64.powf(mark.value), 3)),
            Chart::Bandwidth => format!("{} GB/s", significant(mark.value, 3)),
        });
    if chart != Chart::Time {
        plot = plot.include_y(0.0).include_y(copy_speed.unwrap_or(0.0));
    }
    let corner =
        if chart == Chart::SpeedUp { egui_plot::Corner::RightBottom } else { egui_plot::Corner::RightTop };
    plot = plot.legend(Legend::default().position(corner));
    let shown = plot.show(ui, |plot| {
        if let Some(speed) = copy_speed {
            plot.hline(HLine::new(COPY, speed).color(theme.muted).style(LineStyle::dashed_loose()));
        }
        let highest = |marks: &[Mark]| marks.iter().map(|mark| mark.y[0]).fold(f64::MIN, f64::max);
        let best = curves.iter().map(|(_, marks)| marks).max_by(|a, b| highest(a).total_cmp(&highest(b)));
        if let Some(best) = best.filter(|_| by_threads.is_some()) {
            draw_limits(plot, sweep, best, theme);
        }
        for (number, (name, marks)) in curves.iter().enumerate() {
            let name = if curves.len() > MOST_NAMED {
                ""
            } else if name.is_empty() {
                ONLY_CURVE
            } else {
                name
            };
            let (colour, middles) =
                (theme.curve(number), Vec::from_iter(marks.iter().map(|mark| [mark.x, mark.y[0]])));
            plot.line(Line::new(name, middles.clone()).color(colour).width(2.0));
            plot.points(Points::new(name, middles).color(colour).radius(4.0));
            for Mark { x, y: [_, low, high], .. } in marks {
                plot.line(Line::new(name, vec![[*x, *low], [*x, *high]]).color(colour).width(3.0));
            }
        }
        // On a small plot they would run into the legend, and the tooltips say the same.
        for mark in marks().filter(|_| room > LEAST_LABELLED) {
            let cell = &sweep.cells[mark.cell];
            let words = [
                (sweep.best == Some(mark.cell), "best"),
                (cell.tied && curves.len() == 1, "tied"),
                (cell.automatic, "automatic"),
            ];
            let words = words
                .into_iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, word)| word)
                .collect::<Vec<_>>()
                .join(", ");
            let text = RichText::new(format!("{words}\n")).font(theme::bold(11.0)).color(theme.text);
            plot.text(Text::new("", PlotPoint::new(mark.x, mark.y[0]), text).anchor(Align2::CENTER_BOTTOM));
        }
    });

    let Some(pointer) = shown.response.hover_pos() else { return };
    let distance = |mark: &Mark| {
        shown.transform.position_from_point(&PlotPoint::new(mark.x, mark.y[0])).distance(pointer)
    };
    if let Some(nearest) =
        marks().filter(|mark| distance(mark) < REACH).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    {
        shown.response.clone().on_hover_text_at_pointer(summary(sweep, &sweep.cells[nearest.cell]));
        ui.ctx().set_cursor_icon(eframe::egui::CursorIcon::PointingHand);
        actions.push(Action::Tune(if shown.response.clicked() {
            TuneAction::Open(nearest.cell)
        } else {
            TuneAction::Point(nearest.cell)
        }));
    }
}

/// Perfect scaling, and Amdahl's law fitted to `curve`.
fn draw_limits(plot: &mut PlotUi, sweep: &Sweep, curve: &[Mark], theme: &Theme) {
    let (Some(first), Some(last)) = (curve.first(), curve.last()) else { return };
    let ideal = [first.x, last.x].map(|x| [x, (x - first.x).exp2().log10()]);
    plot.line(
        Line::new("perfect scaling", ideal.to_vec()).color(theme.muted).style(LineStyle::dashed_loose()),
    );
    // Threads that take turns on a core are outside the law.
    let sound = curve.iter().filter(|mark| !sweep.cells[mark.cell].oversubscribed);
    let times = Vec::from_iter(sound.map(|mark| [mark.x.exp2(), 10f64.powf(-mark.y[0])]));
    let Some(law) = Amdahl::fitted(&times) else { return };
    let (most, name) = amdahl::limit(law, 1.0);
    let along = (0..=32).map(|step| first.x + (last.x - first.x) * f64::from(step) / 32.0);
    let fitted = Vec::from_iter(along.map(|x| [x, -law.time_on(x.exp2()).log10()]));
    plot.line(Line::new(&name, fitted).color(theme.text).style(LineStyle::dotted_dense()));
    // A limit far above the plot would flatten it.
    if let Some(most) = most.map(f64::log10).filter(|most| *most < ideal[1][1] + 0.5) {
        plot.hline(HLine::new(&name, most).color(theme.text));
    }
}

/// About six round values within `bounds`, which for a logarithmic axis are exponents.
fn ticks((low, high): (f64, f64), is_logarithmic: bool) -> Vec<GridMark> {
    let mark = |value| GridMark { value, step_size: high - low };
    let round_values = |low: f64, high: f64| {
        let decades = low.log10().floor().max(-9.0) as i32..=high.log10().ceil().min(18.0) as i32;
        decades
            .flat_map(|decade| [1.0, 2.0, 5.0].map(|factor| factor * 10f64.powi(decade)))
            .filter(move |value| (low..=high).contains(value))
    };
    let (from, to) = if is_logarithmic { (10f64.powf(low), 10f64.powf(high)) } else { (low.max(0.0), high) };
    if is_logarithmic && high - low > 1.0 {
        return round_values(from, to).map(f64::log10).map(mark).collect();
    }
    let Some(step) = round_values((to - from) / 7.0, to - from).next() else { return Vec::new() };
    let values =
        (0..8).map(|tick| ((from / step).ceil() + f64::from(tick)) * step).filter(|value| *value <= to);
    values.map(|value| if is_logarithmic { value.log10() } else { value }).map(mark).collect()
}
