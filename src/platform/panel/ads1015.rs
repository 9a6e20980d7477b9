//! Single conversions on an ADS1015. Each sets the whole configuration, so a chip that lost power needs no set-up.

use anyhow::{Result, anyhow, bail, ensure};
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::{Error, ErrorKind, I2c};

const RESULT: u8 = 0;
const CONFIGURATION: u8 = 1;
/// Written, it starts a conversion. Read, it says that the conversion is over.
const READY: u16 = 0x8000;
/// Input 0 against ground, ±4.096 V (the default range would clip a 3.3 V pot), single shot, 3300 a second.
const SINGLE_SHOT: u16 = 0x43c3;
/// 303 µs, waking, and the oscillator's tolerance of 10%.
const CONVERSION_US: u32 = 360;
const POLLS: usize = 4;

/// The voltage on an input, in counts of 2 mV.
pub fn convert(bus: &mut impl I2c, address: u8, input: usize, delay: &mut impl DelayNs) -> Result<i16> {
    let configuration = READY | SINGLE_SHOT | (input as u16) << 12;
    let [high, low] = configuration.to_be_bytes();
    bus.write(address, &[CONFIGURATION, high, low]).map_err(explain)?;
    for _ in 0..POLLS {
        delay.delay_us(CONVERSION_US);
        let state = read(bus, address, CONFIGURATION)?;
        // Otherwise the result could be another input's, or a stuck bus's, and would move a pot.
        ensure!(state | READY == configuration, "it does not answer as an ADS1015 would");
        if state & READY != 0 {
            return Ok(read(bus, address, RESULT)? as i16 >> 4);
        }
    }
    bail!("it never finishes a conversion")
}

/// Whether a chip answers. This starts no conversion, so it does not disturb a running instrument.
pub fn probe(bus: &mut impl I2c, address: u8) -> Result<()> {
    read(bus, address, CONFIGURATION).map(drop)
}

fn read(bus: &mut impl I2c, address: u8, register: u8) -> Result<u16> {
    let mut bytes = [0; 2];
    bus.write_read(address, &[register], &mut bytes).map_err(explain)?;
    Ok(u16::from_be_bytes(bytes))
}

fn explain(error: impl Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::Bus | ErrorKind::ArbitrationLoss => anyhow!("the I2C bus is disturbed"),
        // Tegra reports a missing acknowledge with a code that the library has no kind for.
        _ => anyhow!("it does not answer"),
    }
}
