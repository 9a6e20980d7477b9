//! Knows the ports on which a controller works a DAW. Their buttons are notes and their faders are pitch bends, so
//! they start with every switch off.

use crate::midi::Switches;

/// Words that such a port has in its name.
const WORDS: [&str; 6] = ["daw", "incontrol", "mcu", "hui", "alv", "transport"];
/// What its name ends in, where the word alone would also match a maker's or a model's name.
const ENDINGS: [&str; 3] = [" mackie", " mk2 control", " live port"];

/// The kernel keeps 31 bytes of a name, which often cuts those words off, and some models name no port. So these are
/// known by a part of the model's name, and the port's place among the device's, from 0.
const MODELS: [(&str, i32); 13] = [
    ("impact lx", 1),
    ("keylab", 1),
    ("keystation 49 mk3", 1),
    ("keystation 61 mk3", 1),
    ("keystation 88 mk3", 1),
    ("launchkey", 1),
    ("launchpad mini mk3", 0),
    ("launchpad pro mk3", 2),
    ("launchpad x", 0),
    ("minilab3", 2),
    ("platform m+", 0),
    ("presonus fp", 0),
    ("sl mkiii", 1),
];

/// `place` is the port's among its device's, if that is known.
pub fn default_switches(title: &str, place: Option<i32>) -> Switches {
    let title = title.trim().to_lowercase();
    let is_for_daw = title.split(|letter: char| !letter.is_alphanumeric()).any(|word| WORDS.contains(&word))
        || ENDINGS.iter().any(|ending| title.ends_with(ending))
        || MODELS.iter().any(|&(model, daw_place)| title.contains(model) && place == Some(daw_place));
    if is_for_daw { Switches::NONE } else { Switches::USUAL }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_controllers_daw_ports_are_off_and_its_keys_are_on() {
        // Each device's ports in order, with a star before those that are off.
        for device in [
            "Launchkey Mini MK3 Launchkey Mi|*Launchkey Mini MK3 Launchkey Mi",
            "Launchkey MK4 61 Launchkey MK4 |*Launchkey MK4 61 Launchkey MK4 ",
            "Launchkey Mini MIDI 1|*Launchkey Mini MIDI 2",
            "Launchkey Mini LK Mini MIDI|*Launchkey Mini LK Mini InContro",
            "*Launchpad Mini MK3 LPMiniMK3 DA|Launchpad Mini MK3 LPMiniMK3 MI",
            "*Launchpad X LPX DAW Out|Launchpad X LPX MIDI Out",
            "Impact LX49+ MIDI1|*Impact LX49+ MIDI2",
            "KeyLab mkII 61 MIDI|*KeyLab mkII 61 DAW",
            "Minilab3 MIDI|Minilab3 DIN THRU|*Minilab3 MCU/HUI|*Minilab3 ALV",
            "KOMPLETE KONTROL M32|*Komplete Kontrol M DAW",
            "Hammer 88 Pro USB MIDI|*Hammer 88 Pro Mackie/HUI",
            "Keystation 88 MK3 Keystation 88|*Keystation 88 MK3 Keystation 88",
            "MPK mini IV MPK mini IV MIDI Po|*MPK mini IV MPK mini IV DAW Por",
            "APC Key 25 mk2 Keys|*APC Key 25 mk2 Control",
            "Osmose CE 49 play|*Osmose CE 49 daw control",
            "Mackie Onyx Producer MIDI 1",
            "Launch Control MIDI 1",
            "X-TOUCH MINI MIDI 1",
            "Dawn Keys MIDI 1|Dawn Keys MIDI 2",
        ] {
            for (title, place) in device.split('|').zip(0..) {
                let wanted = if title.starts_with('*') { Switches::NONE } else { Switches::USUAL };
                assert_eq!(default_switches(title.trim_start_matches('*'), Some(place)), wanted, "{title}");
            }
        }
    }
}
