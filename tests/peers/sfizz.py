"""Plays an SFZ file through sfizz, and writes the mean of its sides as floats at 48 kHz.

    sfizz.py FILE.sfz MILLISECONDS [MILLISECOND:STATUS:NUMBER:VALUE ...]
"""

import sys
from pathlib import Path

import pysfizz


def main(path: str, length_ms: str, *events: str) -> None:
    player = pysfizz.Synth(48000, 48)
    # On a busy machine, sfizz drops a note whose sample it has yet to stream.
    in_memory = Path(path).with_suffix(".memory.sfz")
    in_memory.write_text("<control> hint_ram_based=1\n" + Path(path).read_text())
    player.load_sfz_file(in_memory)
    synth = player._synth
    handlers = {0x80: synth.note_off, 0x90: synth.note_on, 0xB0: synth.cc}
    messages = [[int(field) for field in event.split(":")] for event in events]
    for now_ms in range(int(length_ms)):
        for at_ms, status, number, value in messages:
            if at_ms == now_ms:
                handlers[status](0, number, value)
        left, right = synth.render_block()
        sys.stdout.buffer.write(((left + right) / 2).astype("<f4").tobytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
