//! An ST7789 or ILI9341, as far as they agree: it decodes SPI traffic into its 240 × 320 memory, and panics at
//! whatever the chip or spidev would not take.

use crate::ui::{HEIGHT, WIDTH};
use embedded_hal::delay::DelayNs;
use embedded_hal::{digital, spi};
use std::cell::RefCell;
use std::rc::Rc;

const COLUMNS: usize = 240;
const ROWS: usize = 320;

/// The chip's bus, its D/C pin and the clock that it lives by.
#[derive(Clone, Default)]
pub struct Wires(pub Rc<RefCell<Chip>>);

#[derive(Default)]
pub struct Chip {
    pub registers: Registers,
    pub bytes_received: usize,
    pub bus_has_failed: bool,
    is_data: bool,
    now_us: u64,
    deaf_until_us: u64,
}

/// What a power cut loses.
pub struct Registers {
    memory: Vec<u16>,
    is_awake: bool,
    is_on: bool,
    pub is_inverted: bool,
    /// MADCTL.
    pub address_mode: u8,
    /// COLMOD.
    pixel_format: u8,
    /// CASET and RASET, ends included.
    window: [[usize; 2]; 2],
    command: u8,
    arguments: Vec<u8>,
    pixels_written: usize,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            memory: vec![0x5aa5; COLUMNS * ROWS],
            is_awake: false,
            is_on: false,
            is_inverted: false,
            address_mode: 0,
            pixel_format: 0x66,
            window: [[0, COLUMNS - 1], [0, ROWS - 1]],
            command: 0,
            arguments: Vec::new(),
            pixels_written: 0,
        }
    }
}

impl Chip {
    /// What is seen with the glass on its side, its first row to the left. `None` if it is dark.
    pub fn picture(&self) -> Option<Vec<u16>> {
        let Registers { memory, is_awake, is_on, .. } = &self.registers;
        let seen = (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| memory[x * COLUMNS + COLUMNS - 1 - y]));
        (*is_awake && *is_on).then(|| seen.collect())
    }

    fn command(&mut self, command: u8) {
        assert!(self.now_us >= self.deaf_until_us, "command {command:#04x} came too soon");
        let registers = &mut self.registers;
        (registers.command, registers.pixels_written) = (command, 0);
        registers.arguments.clear();
        match command {
            0x01 => *registers = Registers::default(),
            0x11 => registers.is_awake = true,
            0x20 | 0x21 => registers.is_inverted = command == 0x21,
            0x29 => registers.is_on = true,
            0x13 | 0x2a | 0x2b | 0x2c | 0x36 | 0x3a | 0xb4 => {}
            _ => panic!("unknown command {command:#04x}"),
        }
        if matches!(command, 0x01 | 0x11) {
            self.deaf_until_us = self.now_us + 5000;
        }
    }
}

impl Registers {
    fn data(&mut self, byte: u8) {
        self.arguments.push(byte);
        let wide = |high, low| u16::from_be_bytes([high, low]);
        match (self.command, &self.arguments[..]) {
            (0x36, &[mode]) => self.address_mode = mode,
            (0x3a, &[format]) => self.pixel_format = format,
            (0x2a | 0x2b, &[a, b, c, d]) => {
                self.window[usize::from(self.command - 0x2a)] = [wide(a, b).into(), wide(c, d).into()];
            }
            // In any format but 16 bits a pixel, the bytes make no picture.
            (0x2c, &[high, low]) if self.pixel_format & 7 == 5 => self.store(wide(high, low)),
            _ => {}
        }
    }

    fn store(&mut self, pixel: u16) {
        let [[left, right], [top, bottom]] = self.window;
        let width = right + 1 - left;
        let (x, y) = (left + self.pixels_written % width, top + self.pixels_written / width);
        assert!(y <= bottom, "more pixels than the window holds");
        let (column, row) = if self.address_mode & 0x20 == 0 { (x, y) } else { (y, x) };
        assert!(column < COLUMNS && row < ROWS, "a pixel outside the memory");
        let column = if self.address_mode & 0x40 == 0 { column } else { COLUMNS - 1 - column };
        let row = if self.address_mode & 0x80 == 0 { row } else { ROWS - 1 - row };
        self.memory[row * COLUMNS + column] = pixel;
        self.pixels_written += 1;
        self.arguments.clear();
    }
}

impl spi::ErrorType for Wires {
    type Error = spi::ErrorKind;
}

impl spi::SpiDevice for Wires {
    fn transaction(&mut self, operations: &mut [spi::Operation<u8>]) -> Result<(), spi::ErrorKind> {
        let chip = &mut *self.0.borrow_mut();
        let [spi::Operation::Write(bytes)] = operations else {
            panic!("the display has no wire to answer on")
        };
        assert!((1..=4096).contains(&bytes.len()), "a transfer of {} bytes", bytes.len());
        if chip.bus_has_failed {
            return Err(spi::ErrorKind::Other);
        }
        chip.bytes_received += bytes.len();
        bytes
            .iter()
            .for_each(|&byte| if chip.is_data { chip.registers.data(byte) } else { chip.command(byte) });
        Ok(())
    }
}

impl digital::ErrorType for Wires {
    type Error = digital::ErrorKind;
}

impl digital::OutputPin for Wires {
    fn set_low(&mut self) -> Result<(), digital::ErrorKind> {
        self.0.borrow_mut().is_data = false;
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), digital::ErrorKind> {
        self.0.borrow_mut().is_data = true;
        Ok(())
    }
}

impl DelayNs for Wires {
    fn delay_ns(&mut self, ns: u32) {
        self.0.borrow_mut().now_us += u64::from(ns / 1000);
    }
}
