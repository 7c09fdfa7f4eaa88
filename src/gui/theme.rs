//! Every colour, font and spacing.

use std::sync::Arc;

use eframe::egui::{self, Color32, FontData, FontFamily, FontId, Stroke, TextStyle, vec2};
use eframe::epaint::text::{FontTweak, VariationCoords};

pub const GAP: f32 = 8.0;
pub const PADDING: f32 = 12.0;
pub const RADIUS: u8 = 6;
pub const CONTROL_HEIGHT: f32 = 24.0;
pub const EASE_SECONDS: f32 = 0.18;
const BOLD: &str = "bold";

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

/// Okabe and Ito's palette, with its dark blue lightened and grey for black, so that one ink reads
/// on all of them.
const WORKERS: [Color32; 8] = [
    rgb(0x56b4e9),
    rgb(0xe69f00),
    rgb(0x009e73),
    rgb(0xcc79a7),
    rgb(0xf0e442),
    rgb(0x4f8fd6),
    rgb(0xd55e00),
    rgb(0xa8b0bc),
];
/// Paler than the workers', so that a loop is not taken for a thread.
const LOOPS: [Color32; 8] = [
    rgb(0xb39ddb),
    rgb(0x80cbc4),
    rgb(0xef9a9a),
    rgb(0xe6ce8a),
    rgb(0x9fb8e8),
    rgb(0xb5d39a),
    rgb(0xe3a8d0),
    rgb(0xbcaaa4),
];
/// A thread that has no team.
pub const IDLE: Color32 = rgb(0x6b7280);
/// Stands for any worker's colour in a legend.
pub const NO_WORKER: Color32 = rgb(0x9aa1ae);
/// Text and hatching on a worker's colour.
pub const INK: Color32 = rgb(0x14161a);

pub struct Theme {
    pub window: Color32,
    pub card: Color32,
    /// Fields, and cells that hold nothing yet.
    pub well: Color32,
    pub line: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    pub good: Color32,
    /// Amber is for warnings alone. A simulated time is none.
    pub warning: Color32,
    pub bad: Color32,
    /// A scan's entries that hold a total, are being worked on, and hold a prefix.
    pub total: Color32,
    pub active: Color32,
    pub prefix: Color32,
}

const DARK: Theme = Theme {
    window: rgb(0x111216),
    card: rgb(0x1a1c22),
    well: rgb(0x252831),
    line: rgb(0x3c414d),
    text: rgb(0xe6e8ec),
    muted: rgb(0x9298a5),
    accent: rgb(0x6ea8fe),
    good: rgb(0x3ecf8e),
    warning: rgb(0xe6b450),
    bad: rgb(0xff7b72),
    total: rgb(0x6f94cf),
    active: rgb(0xc49bf5),
    prefix: rgb(0x3ecf8e),
};

const LIGHT: Theme = Theme {
    window: rgb(0xe9ebef),
    card: rgb(0xffffff),
    well: rgb(0xeceef2),
    line: rgb(0xc3c8d1),
    text: rgb(0x1b1e24),
    muted: rgb(0x5d6472),
    accent: rgb(0x1f62d0),
    good: rgb(0x0d7d4d),
    warning: rgb(0x946200),
    bad: rgb(0xc62f28),
    total: rgb(0x9dbcee),
    ..DARK
};

impl Theme {
    pub fn of(ui: &egui::Ui) -> &'static Self {
        Self::chosen(!ui.visuals().dark_mode)
    }

    pub fn chosen(is_light: bool) -> &'static Self {
        if is_light { &LIGHT } else { &DARK }
    }

    pub fn worker(number: usize) -> Color32 {
        WORKERS[number % WORKERS.len()]
    }

    /// By its rank. Those past the first few share a grey.
    pub fn of_loop(rank: usize) -> Color32 {
        LOOPS.get(rank).copied().unwrap_or(rgb(0x90a4ae))
    }

    /// Cividis, from 0 to 1.
    pub fn magnitude(share: f32) -> Color32 {
        Self::heat(0.2 + 0.7 * share)
    }

    /// The whole of cividis, for cells that carry their own text.
    pub fn heat(share: f32) -> Color32 {
        let colour = colorous::CIVIDIS.eval_continuous(share.into());
        Color32::from_rgb(colour.r, colour.g, colour.b)
    }

    /// A worker's colour, as a thin line needs it: darker on a light card.
    pub fn curve(&self, number: usize) -> Color32 {
        Self::worker(number).lerp_to_gamma(self.text, 0.15)
    }

    /// A fill's colour, as text needs it.
    pub fn as_text(&self, fill: Color32) -> Color32 {
        fill.lerp_to_gamma(self.text, 0.35)
    }

    /// `colour` as it looks when only `strength` of it covers a card.
    pub fn faded(&self, colour: Color32, strength: f32) -> Color32 {
        self.card.lerp_to_gamma(colour, strength)
    }

    fn style(&self, style: &mut egui::Style) {
        style.text_styles.extend([
            (TextStyle::Body, body()),
            (TextStyle::Button, body()),
            (TextStyle::Small, small()),
            (TextStyle::Monospace, figure()),
            (TextStyle::Heading, bold(16.0)),
        ]);
        style.animation_time = EASE_SECONDS;
        style.interaction.selectable_labels = false;
        (style.interaction.tooltip_delay, style.spacing.tooltip_width) = (0.35, 320.0);
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.spacing.item_spacing = vec2(GAP, 6.0);
        style.spacing.button_padding = vec2(10.0, 3.0);
        style.spacing.interact_size.y = CONTROL_HEIGHT;
        // Room for the longest list to show whole.
        style.spacing.default_area_size.y = 560.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (self.window, self.card, self.well);
        (visuals.hyperlink_color, visuals.weak_text_color) = (self.accent, Some(self.muted));
        visuals.window_stroke = Stroke::new(1.0, self.line);
        visuals.selection.bg_fill = self.faded(self.accent, 0.25);
        visuals.selection.stroke = Stroke::new(1.0, self.accent);
        let (widgets, raised) = (&mut visuals.widgets, self.well.lerp_to_gamma(self.line, 0.5));
        for (widget, fill) in [
            (&mut widgets.noninteractive, self.card),
            (&mut widgets.inactive, self.well),
            (&mut widgets.hovered, raised),
            (&mut widgets.active, self.line),
            (&mut widgets.open, raised),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.expansion) = (fill, fill, 0.0);
            (widget.bg_stroke, widget.fg_stroke) = (Stroke::NONE, Stroke::new(1.5, self.text));
            widget.corner_radius = 4.into();
        }
        // This is also how a control looks when it has the keyboard's focus.
        widgets.active.bg_stroke = Stroke::new(1.0, self.accent);
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.line);
    }
}

pub fn body() -> FontId {
    FontId::proportional(13.5)
}

pub fn small() -> FontId {
    FontId::proportional(12.0)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

pub fn figure() -> FontId {
    FontId::monospace(12.5)
}

pub fn small_figure() -> FontId {
    FontId::monospace(11.0)
}

pub fn choose(context: &egui::Context, is_light: bool) {
    context.set_theme(if is_light { egui::Theme::Light } else { egui::Theme::Dark });
}

pub fn install(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    let mut fallbacks = fonts.families.get(&FontFamily::Proportional).cloned().unwrap_or_default();
    // A page has only these two, each of which has signs that the other lacks.
    fallbacks.extend(["regular", "figures"].map(str::to_owned));
    let mut add = |name: &str, family, bytes, weight: f32| {
        let tweak = FontTweak { coords: VariationCoords::new([(b"wght", weight)]), ..FontTweak::default() };
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes).tweak(tweak)));
        fonts.families.insert(family, [name.to_owned()].into_iter().chain(fallbacks.clone()).collect());
    };
    add("regular", FontFamily::Proportional, damascene_fonts_inter::INTER_VARIABLE, 400.0);
    add(BOLD, FontFamily::Name(BOLD.into()), damascene_fonts_inter::INTER_VARIABLE, 600.0);
    add("figures", FontFamily::Monospace, damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE, 400.0);
    context.set_fonts(fonts);
    context.style_mut_of(egui::Theme::Dark, |style| DARK.style(style));
    context.style_mut_of(egui::Theme::Light, |style| LIGHT.style(style));
}
