//! Small instruments, written afresh.

use crate::dsp::measure::sine;
use std::path::{Path, PathBuf};

pub fn words(samples: &[f32]) -> Vec<i16> {
    samples.iter().map(|sample| (sample * 32768.0).round() as i16).collect()
}

/// A mono 16-bit WAV at 48 kHz. Its folders are made.
pub fn write_wav(path: &Path, samples: &[f32]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(path, spec).unwrap();
    words(samples).into_iter().for_each(|word| file.write_sample(word).unwrap());
    file.finalize().unwrap();
}

/// Writes `test.sfz`, and for each `sample=440.wav` that it has a second of that sine at half of full scale.
pub fn write_sfz(folder: &Path, text: &str) -> PathBuf {
    for hz in text.split("sample=").filter_map(|rest| rest.split_once(".wav")?.0.parse::<f64>().ok()) {
        write_wav(&folder.join(format!("{hz}.wav")), &sine(hz, 0.5, 48000));
    }
    std::fs::write(folder.join("test.sfz"), text).unwrap();
    folder.join("test.sfz")
}

/// Generators as numbers and amounts, and modulators as their five fields.
#[derive(Clone, Default)]
pub struct FontZone(pub Vec<(u16, i16)>, pub Vec<[u16; 5]>);

pub fn font_zone(generators: &[(u16, i16)]) -> FontZone {
    FontZone(generators.to_vec(), Vec::new())
}

fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat()
}

fn name(text: &str) -> Vec<u8> {
    text.bytes().chain([0; 20]).take(20).collect()
}

/// Each list's first bag, with one after the last, and the three chunks.
fn zone_chunks(letter: char, lists: &[Vec<FontZone>]) -> (Vec<u16>, Vec<u8>) {
    let (mut firsts, mut bags, mut generators, mut modulators) =
        (vec![0], vec![[0u16; 2]], Vec::new(), Vec::new());
    for zones in lists {
        for zone in zones {
            generators.extend(zone.0.iter().map(|&(number, amount)| [number, amount as u16]));
            modulators.extend(&zone.1);
            bags.push([generators.len() as u16, modulators.len() as u16]);
        }
        firsts.push(bags.len() as u16 - 1);
    }
    generators.push([0; 2]);
    modulators.push([0u16; 5]);
    let parts = [
        ("bag", bags.as_flattened()),
        ("mod", modulators.as_flattened()),
        ("gen", generators.as_flattened()),
    ];
    (firsts, parts.map(|(id, words)| chunk(&format!("{letter}{id}"), bytemuck::cast_slice(words))).concat())
}

/// Preset n is `Preset n`, number n of bank 1. Each sample is at 48 kHz with its root on key 60, and loops whole.
pub fn soundfont(presets: &[Vec<FontZone>], instruments: &[Vec<FontZone>], samples: &[Vec<f32>]) -> Vec<u8> {
    let ((preset_bags, of_presets), (instrument_bags, of_instruments)) =
        (zone_chunks('p', presets), zone_chunks('i', instruments));
    let preset = |(n, bag): (u16, u16)| {
        [name(&format!("Preset {n}")), [n, 1, bag].map(u16::to_le_bytes).concat(), vec![0; 12]].concat()
    };
    let instrument = |bag: u16| [name("instrument"), bag.to_le_bytes().into()].concat();
    let (mut data, mut headers) = (Vec::<i16>::new(), Vec::new());
    for sample in samples.iter().chain([&Vec::new()]) {
        let [start, end] = [data.len(), data.len() + sample.len()].map(|frame| frame as u32);
        headers.extend(
            [
                name("sample"),
                [start, end, start, end, 48000].map(u32::to_le_bytes).concat(),
                vec![60, 0, 0, 0, 1, 0],
            ]
            .concat(),
        );
        data.extend(words(sample).into_iter().chain([0; 46]));
    }
    let list = |kind: &str, chunks: &[Vec<u8>]| chunk("LIST", &[kind.as_bytes(), &chunks.concat()].concat());
    let headed = [
        chunk("phdr", &(0..).zip(preset_bags).flat_map(preset).collect::<Vec<_>>()),
        of_presets,
        chunk("inst", &instrument_bags.into_iter().flat_map(instrument).collect::<Vec<_>>()),
        of_instruments,
        chunk("shdr", &headers),
    ];
    let lists = [
        list("INFO", &[chunk("ifil", &[2, 0, 1, 0])]),
        list("sdta", &[chunk("smpl", bytemuck::cast_slice(&data))]),
        list("pdta", &headed),
    ];
    chunk("RIFF", &[b"sfbk", &lists.concat()[..]].concat())
}
