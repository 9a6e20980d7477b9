"""Plays notes with each voice of a DX7 bank through Dexed, and writes them as floats at 48 kHz.

    dx7.py BANK.syx KEY:VELOCITY ...

Each note is held for a second, and released for another.
"""

import sys

import dexed


def main(path: str, *notes: str) -> None:
    for voice in dexed.Patch.load_bank(path):
        for key, velocity in (note.split(":") for note in notes):
            synth = dexed.DexedSynth(48000)
            synth.load_patch(voice)
            audio = synth.render(int(key), int(velocity), 1.0, 2.0)
            sys.stdout.buffer.write(audio.astype("<f4").tobytes())


if __name__ == "__main__":
    main(*sys.argv[1:])
