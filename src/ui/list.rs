//! A list in the place of the picture, with the chosen line kept near its middle.

use super::paint::theme::{ALARM, BACKGROUND, DIM, FAINT, KNOBS, MARGIN, PICTURE, TEXT};
use super::paint::{Canvas, Colour, Rect, Style};

/// How many lines are in view.
pub const ROWS: usize = 5;
const ROW_HEIGHT: f32 = 22.0;

#[derive(Default)]
pub struct Line {
    /// A number or the like, before the text.
    pub lead: String,
    pub text: String,
    /// At the right, in grey.
    pub detail: String,
    pub is_starred: bool,
    pub is_faulty: bool,
    /// In smaller letters, for long names that differ at their ends.
    pub is_small: bool,
}

impl Line {
    pub fn new(text: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { text: text.into(), detail: detail.into(), ..Self::default() }
    }
}

/// Draws a list with the chosen line highlighted in `colour`. `line` is called only for the lines in view.
pub fn choose(
    canvas: &mut Canvas,
    length: usize,
    chosen: Option<usize>,
    colour: Colour,
    line: impl Fn(usize) -> Line,
) {
    choose_under(canvas, None, length, chosen, colour, line);
}

/// The same, with a heading that stays in the first row.
pub fn choose_under(
    canvas: &mut Canvas,
    heading: Option<&str>,
    length: usize,
    chosen: Option<usize>,
    colour: Colour,
    line: impl Fn(usize) -> Line,
) {
    let taken = usize::from(heading.is_some());
    let first =
        chosen.unwrap_or(0).saturating_sub((ROWS - taken) / 2).min(length.saturating_sub(ROWS - taken));
    scroll(canvas, length + taken, first, |canvas, area, row| {
        if let Some(heading) = heading.filter(|_| row == first) {
            canvas.text(heading, (area.x, area.y + 16.0), Style::LABEL.colour(KNOBS[0]).fit(area.width));
            return;
        }
        let index = row - taken;
        if Some(index) == chosen {
            canvas.rounded(area.inset(-4.0, 0.5), 5.0, colour);
        }
        line(index).draw(canvas, area, Some(index) == chosen);
    });
}

/// Rows from `first` on, each drawn by the caller, with a scroll bar if there are more.
pub fn scroll(
    canvas: &mut Canvas,
    length: usize,
    first: usize,
    mut row: impl FnMut(&mut Canvas, Rect, usize),
) {
    let area =
        Rect::new(MARGIN, PICTURE.y + 1.0, PICTURE.width - 2.0 * MARGIN - 3.0, ROW_HEIGHT * ROWS as f32);
    for index in first..length.min(first + ROWS) {
        row(canvas, area.cell(index - first, 1, ROWS), index);
    }
    if length > ROWS {
        let height = (area.height * ROWS as f32 / length as f32).max(8.0);
        let top = area.y + (area.height - height) * first as f32 / (length - ROWS) as f32;
        canvas.fill(Rect::new(PICTURE.right() - 4.0, area.y, 2.0, area.height), FAINT);
        canvas.fill(Rect::new(PICTURE.right() - 4.0, top, 2.0, height), DIM);
    }
}

impl Line {
    fn draw(&self, canvas: &mut Canvas, area: Rect, is_chosen: bool) {
        let text_colour = |usual: Colour| if is_chosen { BACKGROUND } else { usual };
        // A program number can have six digits.
        let lead_right = Style::SMALL.width(&self.lead).ceil().max(24.0);
        let (baseline, lead_width) =
            (area.y + 16.0, if self.lead.is_empty() { 0.0 } else { lead_right + 8.0 });
        canvas.text(
            &self.lead,
            (area.x + lead_right, baseline),
            Style::SMALL.colour(text_colour(DIM)).right(),
        );
        let detail = Style::SMALL.colour(text_colour(DIM)).right().fit(0.45 * area.width);
        let mut right = area.right() - canvas.text(&self.detail, (area.right(), baseline), detail) - 6.0;
        if self.is_starred {
            canvas.star((right - 7.0, baseline - 5.0), 7.0, text_colour(KNOBS[2]));
            right -= 18.0;
        }
        let style = if self.is_small { Style::LABEL } else { Style::BODY };
        let style = style.colour(text_colour(if self.is_faulty { ALARM } else { TEXT }));
        canvas.text(&self.text, (area.x + lead_width, baseline), style.fit(right - area.x - lead_width));
    }
}

/// Says why a list or a picture has nothing to show, and what to do about it.
pub fn empty(canvas: &mut Canvas, why: &str, remedy: &str) {
    let (x, y) = PICTURE.centre();
    canvas.text(why, (x, y - 4.0), Style::VALUE.colour(DIM).centred().fit(300.0));
    let style = Style::SMALL.colour(DIM).centred().fit(300.0);
    for (row, text) in style.wrap(remedy).iter().take(3).enumerate() {
        canvas.text(text, (x, y + 18.0 + 15.0 * row as f32), style);
    }
}
