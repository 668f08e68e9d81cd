//! A load test: its figures, and plots of the latency and the server's memory over time.

use std::fmt::{Result, Write};

use crate::{
    base::wording::{grouped, rate, size},
    report::load::{Load, LoadSlice, latency},
};

const MEGABYTE: f64 = (1 << 20) as f64;

/// Lines over the time of a load. The drawing is stretched to the page, so its labels are text
/// beside it.
struct Plot<'a> {
    title: &'static str,
    load: &'a Load,
    lines: Vec<Line>,
    /// Writes a value with its unit.
    label: fn(f64) -> String,
}

struct Line {
    name: &'static str,
    /// The class that gives it its colour.
    tone: &'static str,
    /// The seconds and the value of each point.
    points: Vec<(f64, f64)>,
}

pub(super) fn write(out: &mut String, load: &Load) -> Result {
    writeln!(out, "<div class=\"load card\">")?;
    figures(out, load)?;
    let line = |name, tone, value: fn(&LoadSlice) -> Option<f64>| {
        let slices = load.timeline.iter();
        let points = slices.filter_map(|slice| Some((slice.at, value(slice)?)));
        Line {
            name,
            tone,
            points: points.collect(),
        }
    };
    let times = Plot {
        title: "Latency over time",
        load,
        lines: vec![
            line("p99", "warned", |slice| Some(slice.p99_ms)),
            line("p50", "noted", |slice| Some(slice.p50_ms)),
        ],
        label: latency,
    };
    let memory = Plot {
        title: "The server's memory",
        load,
        lines: vec![line("resident", "passed", |slice| {
            Some(slice.memory_bytes? as f64 / MEGABYTE)
        })],
        label: |megabytes| size((megabytes * MEGABYTE) as u64),
    };
    for plot in [times, memory] {
        if plot.lines.iter().any(|line| line.points.len() > 1) {
            plot.write(out)?;
        }
    }
    writeln!(out, "</div>")
}

fn figures(out: &mut String, load: &Load) -> Result {
    let counts = [
        ("calls", grouped(load.calls)),
        ("at once", load.parallel.to_string()),
        ("failed", grouped(load.errors)),
        ("rate", rate(load.per_second)),
    ];
    write!(out, "<dl>")?;
    for (name, value) in counts.into_iter().chain(load.percentiles()) {
        write!(out, "<div><dt>{name}<dd>{value}</div>")?;
    }
    writeln!(out, "</dl>")
}

impl Plot<'_> {
    fn write(&self, out: &mut String) -> Result {
        let values = self.lines.iter().flat_map(|line| &line.points);
        let highest = values.map(|(_, value)| *value).fold(0.001, f64::max);
        let top = round_up(highest);
        let [top_label, middle_label] = [top, top / 2.0].map(self.label);
        write!(out, "<figure>")?;
        self.caption(out)?;
        writeln!(
            out,
            "<p class=scale aria-hidden=true><span>{top_label}</span><span>{middle_label}</span>\
             <span>0</span></p>"
        )?;
        writeln!(
            out,
            "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=none role=img aria-label=\"{}, at \
             most {}\"><path d=\"M0 0h100M0 50h100M0 100h100\"/>",
            self.title,
            (self.label)(highest)
        )?;
        self.draw(out, top)?;
        writeln!(
            out,
            "</svg><p class=span aria-hidden=true><span>0</span><span>{}</span></p></figure>",
            latency(self.load.seconds * 1000.0)
        )
    }

    fn caption(&self, out: &mut String) -> Result {
        write!(out, "<figcaption><b>{}</b>", self.title)?;
        for Line { name, tone, .. } in &self.lines {
            write!(out, " <span class={tone}>{name}</span>")?;
        }
        if self.load.errors > 0 {
            write!(out, " <span class=failed>failed call</span>")?;
        }
        writeln!(out, "</figcaption>")
    }

    /// In hundredths of the width and the height. `top` is the value at the upper edge.
    fn draw(&self, out: &mut String, top: f64) -> Result {
        let x = |seconds: f64| 100.0 * seconds / self.load.seconds.max(f64::EPSILON);
        for line in &self.lines {
            write!(out, "<polyline class={} points=\"", line.tone)?;
            for (seconds, value) in &line.points {
                write!(
                    out,
                    "{:.2},{:.2} ",
                    x(*seconds),
                    100.0 * (1.0 - value / top)
                )?;
            }
            writeln!(out, "\"/>")?;
        }
        for slice in self.load.timeline.iter().filter(|slice| slice.errors > 0) {
            writeln!(out, "<path class=failed d=\"M{:.2} 0v100\"/>", x(slice.at))?;
        }
        Ok(())
    }
}

/// The next number that is round, and whose half is round too.
fn round_up(value: f64) -> f64 {
    let magnitude = 10_f64.powf(value.log10().floor());
    let candidates = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0].map(|step| step * magnitude);
    let mut higher = candidates.into_iter().filter(|round| *round >= value);
    higher.next().unwrap_or(10.0 * magnitude)
}
