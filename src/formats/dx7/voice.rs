//! A DX7 voice's settings, from either of its two layouts. Real banks have stray bits and values out of range, so each
//! field is masked and then clamped.

pub const PACKED_BYTES: usize = 128;
pub const UNPACKED_BYTES: usize = 155;
const NAME_BYTES: usize = 10;

/// Rates, levels and depths are from 0 to 99.
#[derive(Clone, Debug, PartialEq)]
pub struct Voice {
    /// Printable, and perhaps blank.
    pub name: String,
    /// From operator 1 up.
    pub operators: [Operator; 6],
    pub pitch: Envelope,
    /// From 0 to 31.
    pub algorithm: u8,
    /// From 0 to 7.
    pub feedback: u8,
    pub is_synced: bool,
    pub lfo: Lfo,
    /// In semitones.
    pub transpose: i8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    pub rates: [u8; 4],
    pub levels: [u8; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator {
    pub envelope: Envelope,
    pub break_point: u8,
    /// Below and above it. Curves 0 to 3 are falling linear and exponential, and rising exponential and linear.
    pub depths: [u8; 2],
    pub curves: [u8; 2],
    /// From 0 to 7, from 0 to 3, and from 0 to 7.
    pub rate_scaling: u8,
    pub tremolo: u8,
    pub velocity: u8,
    pub level: u8,
    pub is_fixed: bool,
    /// From 0 to 31.
    pub coarse: u8,
    pub fine: u8,
    /// From -7 to 7.
    pub detune: i8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lfo {
    pub speed: u8,
    pub delay: u8,
    pub pitch_depth: u8,
    pub tremolo_depth: u8,
    pub is_synced: bool,
    /// From 0 to 5: triangle, falling saw, rising saw, square, sine, and sample and hold.
    pub wave: u8,
    /// From 0 to 7.
    pub pitch_sensitivity: u8,
}

/// Takes one field after another from bytes that have one each.
struct Fields<'a>(std::slice::Iter<'a, u8>);

impl Fields<'_> {
    fn up_to(&mut self, most: u8) -> u8 {
        let mask = (most + 1).next_power_of_two() - 1;
        (self.0.next().expect("a voice has all its bytes") & mask).min(most)
    }

    fn envelope(&mut self) -> Envelope {
        Envelope { rates: [(); 4].map(|()| self.up_to(99)), levels: [(); 4].map(|()| self.up_to(99)) }
    }

    fn operator(&mut self) -> Operator {
        Operator {
            envelope: self.envelope(),
            break_point: self.up_to(99),
            depths: [self.up_to(99), self.up_to(99)],
            curves: [self.up_to(3), self.up_to(3)],
            rate_scaling: self.up_to(7),
            tremolo: self.up_to(3),
            velocity: self.up_to(7),
            level: self.up_to(99),
            is_fixed: self.up_to(1) == 1,
            coarse: self.up_to(31),
            fine: self.up_to(99),
            detune: self.up_to(14) as i8 - 7,
        }
    }
}

impl Voice {
    pub fn unpacked(bytes: &[u8; UNPACKED_BYTES]) -> Self {
        let mut fields = Fields(bytes.iter());
        let mut operators = [(); 6].map(|()| fields.operator());
        operators.reverse();
        Self {
            operators,
            pitch: fields.envelope(),
            algorithm: fields.up_to(31),
            feedback: fields.up_to(7),
            is_synced: fields.up_to(1) == 1,
            lfo: Lfo {
                speed: fields.up_to(99),
                delay: fields.up_to(99),
                pitch_depth: fields.up_to(99),
                tremolo_depth: fields.up_to(99),
                is_synced: fields.up_to(1) == 1,
                wave: fields.up_to(5),
                pitch_sensitivity: fields.up_to(7),
            },
            transpose: fields.up_to(48) as i8 - 24,
            name: bytes[UNPACKED_BYTES - NAME_BYTES..]
                .iter()
                .map(|byte| letter(byte & 0x7f))
                .collect::<String>()
                .trim()
                .into(),
        }
    }

    pub fn packed(bytes: &[u8; PACKED_BYTES]) -> Self {
        let (operators, common) = bytes.split_at(6 * 17);
        let mut fields = Vec::with_capacity(UNPACKED_BYTES);
        for &[ref plain @ .., curves, scaling, touch, level, coarse, fine] in operators.as_chunks::<17>().0 {
            fields.extend(plain);
            fields.extend([
                curves,
                curves >> 2,
                scaling,
                touch,
                touch >> 2,
                level,
                coarse,
                coarse >> 1,
                fine,
                scaling >> 3,
            ]);
        }
        let (feedback, lfo) = (common[9], common[14]);
        fields.extend(
            [
                &common[..9],
                &[feedback, feedback >> 3],
                &common[10..14],
                &[lfo, lfo >> 1, lfo >> 4],
                &common[15..],
            ]
            .concat(),
        );
        Self::unpacked(&fields.try_into().expect("every field has a byte"))
    }
}

/// The DX7's display has a yen sign and two arrows where ASCII has a backslash, a tilde and nothing.
fn letter(byte: u8) -> char {
    match byte {
        b'\\' => 'Y',
        b'~' => '>',
        0x7f => '<',
        ..b' ' => ' ',
        _ => byte.into(),
    }
}
