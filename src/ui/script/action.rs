//! A panel script: one action a line, with `#` before a comment.

use crate::ui::{Button, ENCODERS, Input, Pot};
use anyhow::{Context, Result, bail, ensure};
use std::time::Duration;

const LONGEST_WAIT_MS: f64 = 3_600_000.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Press(Button),
    Hold(Button),
    Release(Button),
    Turn { encoder: usize, detents: i32 },
    Pot { pot: Pot, position: f32 },
    Midi(Vec<u8>),
    Wait(Duration),
    Shot(String),
}

impl Action {
    /// What the panel sends for it.
    pub fn inputs(&self) -> Vec<Input> {
        match *self {
            Self::Press(button) => [true, false].map(|is_down| Input::Button { button, is_down }).into(),
            Self::Hold(button) => vec![Input::Button { button, is_down: true }],
            Self::Release(button) => vec![Input::Button { button, is_down: false }],
            Self::Turn { encoder, detents } => vec![Input::Turn { encoder, detents }],
            Self::Pot { pot, position } => vec![Input::Pot { pot, position }],
            Self::Midi(_) | Self::Wait(_) | Self::Shot(_) => Vec::new(),
        }
    }
}

/// An error names its line.
pub fn parse(script: &str) -> Result<Vec<Action>> {
    let lines = script.lines().zip(1..).map(|(line, number)| {
        let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        (!words.is_empty()).then(|| action(&words).with_context(|| format!("line {number}")))
    });
    lines.flatten().collect()
}

fn action(words: &[&str]) -> Result<Action> {
    Ok(match *words {
        ["press", name] => Action::Press(button(name)?),
        ["hold", name] => Action::Hold(button(name)?),
        ["release", name] => Action::Release(button(name)?),
        ["turn", encoder, steps] => {
            let number = encoder.parse().ok().filter(|number| (1..=ENCODERS).contains(number));
            let encoder = number
                .with_context(|| format!("there is no encoder `{encoder}`; they are 1 to {ENCODERS}"))?
                - 1;
            Action::Turn {
                encoder,
                detents: steps
                    .parse()
                    .ok()
                    .with_context(|| format!("`{steps}` is not a whole number of steps"))?,
            }
        }
        ["pot", name, value] => {
            let pot = Pot::named(name)
                .with_context(|| format!("there is no pot `{name}`; they are 1 to 8 and volume"))?;
            let position = value.parse().ok().filter(|position| (0.0..=1.0).contains(position));
            Action::Pot {
                pot,
                position: position.with_context(|| format!("a pot's value is from 0 to 1, not `{value}`"))?,
            }
        }
        ["midi", _, ..] => {
            Action::Midi(words[1..].iter().map(|word| bytes(word)).collect::<Result<Vec<_>>>()?.concat())
        }
        ["wait", time] => {
            let ms = time.parse().ok().filter(|ms| (0.0..=LONGEST_WAIT_MS).contains(ms));
            let ms: f64 =
                ms.with_context(|| format!("a wait is from 0 to {LONGEST_WAIT_MS} ms, not `{time}`"))?;
            Action::Wait(Duration::from_secs_f64(ms / 1000.0))
        }
        ["shot", name] => {
            ensure!(!name.contains(['/', '\0']), "a shot's name is not a path: `{name}`");
            Action::Shot(name.into())
        }
        _ => bail!(
            "expected press B, hold B, release B, turn E STEPS, pot P VALUE, midi HEX…, wait MS or shot NAME, not `{}`",
            words.join(" ")
        ),
    })
}

fn button(name: &str) -> Result<Button> {
    Button::named(name).with_context(|| {
        format!("there is no button `{name}`; they are {}", Button::ALL.map(Button::name).join(", "))
    })
}

/// One byte, or several run together.
fn bytes(word: &str) -> Result<Vec<u8>> {
    let digits: Option<Vec<u32>> =
        word.trim_start_matches("0x").chars().map(|digit| digit.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == 1 || (digits.len() % 2 == 0 && !digits.is_empty()));
    let digits = digits.with_context(|| format!("`{word}` is not a byte in hex"))?;
    Ok(digits.chunks(2).map(|pair| pair.iter().fold(0, |byte, &digit| byte << 4 | digit as u8)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_lines_and_comments_are_skipped_and_hex_may_run_together() {
        let actions = parse("# a chord\n\n midi 90 3c64 0x7 # held\r\nturn 4 -3").unwrap();
        assert_eq!(
            actions,
            [Action::Midi(vec![0x90, 0x3c, 0x64, 7]), Action::Turn { encoder: 3, detents: -3 }]
        );
    }

    #[test]
    fn a_bad_line_is_refused_by_its_number_and_its_word() {
        for (line, word) in [
            ("press play", "play"),
            ("turn 0 1", "0"),
            ("turn 1 1.5", "1.5"),
            ("pot 9 0.5", "9"),
            ("pot 1 NaN", "NaN"),
            ("midi 90 3g", "3g"),
            ("wait -1", "-1"),
            ("shot ../home", "../home"),
            ("press", "press"),
        ] {
            let error = format!("{:#}", parse(&format!("press home\n{line}")).unwrap_err());
            assert!(error.starts_with("line 2: ") && error.contains(&format!("`{word}`")), "{error}");
        }
    }
}
