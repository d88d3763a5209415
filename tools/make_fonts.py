"""Subsets Liberation Sans 2 (SIL Open Font License) to make the fonts in src/report/figure/fonts/.

    python tools/make_fonts.py LIBERATION_2_DIRECTORY src/report/figure/fonts

The subsets keep Latin, Greek and Cyrillic, without hinting. The licence requires renaming a modified font.
Needs fonttools.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

UNICODE_RANGES = (
    "20-17F,192,1A0-1B0,1CD-1DC,218-21B,2BB-2BC,384-3CE,400-45F,490-491,1E00-1EF9,2010-2033,2212,2640,2642"
)
FAMILY = "Rangekit Sans"
COPYRIGHT, FAMILY_NAME, STYLE, FULL_NAME, POSTSCRIPT_NAME, LICENCE = 0, 1, 2, 4, 6, 13


def write_font_subset(input_path: Path, style: str, output_path: Path) -> None:
    font = TTFont(input_path, recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=[], name_IDs=[COPYRIGHT, STYLE, LICENCE])
    options.drop_tables += ["kern", "FFTM"]
    options.notdef_outline = True
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(UNICODE_RANGES))
    subsetter.subset(font)
    names = {FAMILY_NAME: FAMILY, FULL_NAME: f"{FAMILY} {style}", POSTSCRIPT_NAME: f"RangekitSans-{style}"}
    for name_id, name in names.items():
        font["name"].setName(name, name_id, platformID=3, platEncID=1, langID=0x409)
    font.save(output_path)


if __name__ == "__main__":
    for style in ("Regular", "Italic"):
        write_font_subset(
            Path(sys.argv[1], f"LiberationSans-{style}.ttf"), style, Path(sys.argv[2], f"{style.lower()}.ttf")
        )
