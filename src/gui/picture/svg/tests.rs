//! What the SVG of some awkward shapes holds.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align2, TextFormat, pos2};
use eframe::epaint::TextShape;
use resvg::usvg::roxmltree::Document;

use super::*;
use crate::gui::theme;

/// The content of each `name` element, or its `attribute`.
fn found(picture: &Picture, name: &str, attribute: Option<&str>) -> Vec<String> {
    let svg = picture.svg();
    let document = Document::parse(&svg).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name(name));
    let values = elements.map(|node| attribute.map_or(node.text(), |name| node.attribute(name)));
    values.map(|value| value.unwrap_or_default().to_owned()).collect()
}

fn laid_out(job: &LayoutJob) -> Picture {
    Picture::painted(|painter| painter.galley(Pos2::ZERO, painter.layout_job(job.clone()), Color32::RED))
}

#[test]
fn text_stays_text() {
    let text = "</text><script>&\"NaN]]>";
    let mut picture = Picture::painted(|painter| {
        painter.text(Pos2::ZERO, Align2::LEFT_TOP, format!("{text}\u{1}"), theme::body(), Color32::WHITE);
    });
    picture.title = format!("\0{text}\u{ffff}");
    assert_eq!(found(&picture, "title", None), [text]);
    assert_eq!(found(&picture, "text", None), [text]);
    assert!(found(&picture, "script", None).is_empty());
}

#[test]
fn sections_keep_their_style_across_rows() {
    let mut job = LayoutJob::default();
    job.append("µ  x\u{301}\n\nfirst ", 0.0, TextFormat::simple(theme::body(), Color32::PLACEHOLDER));
    job.append("second\nthird", 0.0, TextFormat::simple(theme::bold(12.0), Color32::BLUE));
    job.append("4", 0.0, TextFormat::simple(theme::figure(), Color32::GREEN));
    let picture = laid_out(&job);
    assert_eq!(found(&picture, "text", None), ["µ  x\u{301}", "first", "second", "third", "4"]);
    assert_eq!(found(&picture, "text", Some("class")), ["", "", "bold", "bold", "mono"]);
    assert_eq!(found(&picture, "text", Some("fill"))[1..], ["#ff0000", "#0000ff", "#0000ff", "#00ff00"]);
}

#[test]
fn elided_text_ends_in_an_ellipsis() {
    let mut job = LayoutJob::simple_singleline("0123456789".into(), theme::figure(), Color32::WHITE);
    job.wrap = TextWrapping::truncate_at_width(40.0);
    assert_eq!(found(&laid_out(&job), "text", None), ["0123…"]);
}

#[test]
fn only_shapes_that_cross_a_clip_get_one_and_they_share_it() {
    let circles = |centres: &[f32]| {
        let picture = Picture::painted(|painter| {
            let painter = painter.with_clip_rect(Rect::from_min_max(Pos2::ZERO, pos2(50.0, 50.0)));
            for &x in centres {
                painter.circle_filled(pos2(x, 20.0), 5.0, Color32::RED);
            }
        });
        ["circle", "clipPath", "g"].map(|name| found(&picture, name, None).len())
    };
    assert_eq!(circles(&[2.0, 20.0, 90.0]), [2, 0, 0]);
    assert_eq!(circles(&[48.0, 20.0, 52.0]), [3, 1, 1]);
}

#[test]
fn numbers_that_are_not_finite_never_reach_the_file() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let (good, bad_point, stroke) = (pos2(5.0, 5.0), pos2(bad, 9.0), Stroke::new(1.0, Color32::RED));
        let picture = Picture::painted(|painter| {
            painter.line(vec![good, pos2(6.0, 7.0), bad_point, pos2(8.0, 9.0), good], stroke);
            painter.line_segment([good, bad_point], stroke);
            painter.line(vec![good, pos2(6.0, 7.0)], PathStroke::new(bad, Color32::RED).outside());
            painter.circle(good, bad, Color32::RED, (bad, Color32::RED));
            painter.rect_filled(Rect::from_min_max(good, bad_point), 2, Color32::RED);
            let galley = painter.layout_no_wrap("text".into(), theme::body(), Color32::RED);
            painter.add(TextShape::new(bad_point, galley.clone(), Color32::RED));
            painter.add(TextShape::new(good, galley, Color32::RED).with_angle(bad));
        });
        let svg = picture.svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        assert_eq!(found(&picture, "path", Some("d"))[0], "M5 5L6 7M8 9L5 5");
        picture.png(1.0).unwrap();
    }
}
