//! The way from the home page to every other, for the benchmark and the tests that visit them all.

use super::Action::{self, Hold, Press, Release};
use super::ScriptRunner;
use crate::ui::Button;
use crate::ui::chapters::{CHAPTERS, Group};
use crate::ui::screens::Place;
use crate::ui::state::View;
use std::iter::repeat_n;

pub struct Visit {
    pub title: String,
    /// Whether it is like an earlier page, but for another oscillator, envelope or the like.
    pub is_repeat: bool,
    /// From the home page.
    pub way: Vec<Action>,
}

/// To every page that is listed for the sound that is being edited.
pub fn tour(runner: &ScriptRunner) -> Vec<Visit> {
    let ScriptRunner { ui, editor, .. } = runner;
    let view = View { state: &ui.state, editor, status: &ui.status };
    let mut visits = vec![Visit { title: Place::Home.title(), is_repeat: false, way: Vec::new() }];
    let matrix = Group::Matrix.chapters().into_iter().map(Place::Chapter).collect();
    for ribbon in Place::ribbons().into_iter().chain([matrix]) {
        for (along, place) in ribbon.iter().filter(|place| place.is_listed(view)).enumerate() {
            let way = way_to(place, along, view);
            let Place::Chapter(index) = place else {
                visits.push(Visit { title: place.title(), is_repeat: false, way });
                continue;
            };
            let chapter = &CHAPTERS[*index];
            visits.extend((0..chapter.copies[0].len()).map(|page| Visit {
                title: format!("{}: {}", chapter.title, chapter.copies[0][page].title),
                is_repeat: chapter.copy > 0,
                way: [&way[..], &[Press(Button::PUSHES[page])]].concat(),
            }));
        }
    }
    visits
}

/// `along` is how many places lie before it on its ribbon.
fn way_to(place: &Place, along: usize, view: View) -> Vec<Action> {
    let rightwards = repeat_n(Press(Button::Right), along);
    let group = if let Place::Chapter(index) = place { Some(CHAPTERS[*index].group) } else { None };
    if let Some(encoder) = Group::OF_HOME.iter().position(|&own| Some(own) == group) {
        let detents = Group::OF_HOME[encoder]
            .listed_chapters(view)
            .into_iter()
            .take_while(|&chapter| Place::Chapter(chapter) != *place)
            .count();
        let turns =
            [-(CHAPTERS.len() as i32), detents as i32].map(|detents| Action::Turn { encoder, detents });
        return turns.into_iter().chain([Press(Button::PUSHES[encoder])]).collect();
    }
    match (place, group) {
        (_, Some(Group::Matrix)) => vec![Press(Button::Mod)],
        (_, Some(Group::Arp)) => vec![Press(Button::Arp); along + 1],
        _ if group == Some(Group::Rig) || Place::OF_RIG.contains(place) => {
            [Press(Button::Arp)].into_iter().chain(rightwards).collect()
        }
        (_, Some(Group::Parts)) => vec![Press(Button::Part); along + 1],
        (Place::Collection(_) | Place::Trash, _) => {
            [Press(Button::Browse)].into_iter().chain(rightwards).collect()
        }
        _ => [Hold(Button::Shift), Press(Button::Enc1), Release(Button::Shift)]
            .into_iter()
            .chain(rightwards)
            .collect(),
    }
}
