"""Names and earlier words for descriptions, short names and pointing words."""

import pytest

from .marked import needs_parsers, rewritten


@needs_parsers
@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("{1 Norvik Labs} makes sensors. {1 The company} grows.", "Norvik Labs grows."),
        ("{1 Bergen} is wet. We like {1 the city's} harbour.", "We like Bergen's harbour."),
        ("{1 Tom Reed} won. {1 The tall baker} smiled.", "The tall baker [Tom Reed] smiled."),
        ("{1 Tom Reed} won. {1 The baker} smiled.", "The baker [Tom Reed] smiled."),
        ("{1 Bergen} is wet. We like {1 the old city}.", "We like the old city [Bergen]."),
        ("{1 The Panthers} won. {1 The team} is happy.", "The team [the Panthers] is happy."),
        ("{1 Tom Reed} won. We thanked {1 Reed}.", "We thanked Tom Reed."),
        ("{1 Tom Reed} won. We thanked {1 Mr. Reed}.", "We thanked Mr. Tom Reed."),
        ("{1 Tom Reed} won. {1 Reed} smiled. {1 He} left.", "Tom Reed left."),
        ("{1 The European Union} met. We trust {1 the EU}.", "We trust the EU [the European Union]."),
        ("They signed {1 a peace treaty}. We read {1 the treaty}.", "We read the peace treaty."),
        ("He got {1 a pacemaker}. {1 The device} works.", "The device [a pacemaker] works."),
        ("{1 Ann} has a brother, {2 Tom}. We met {2 {1 her} brother}.", "We met Ann's brother [Tom]."),
        ("{1 Bergen} is wet. We like {1 the **city}**.", "We like the **city [Bergen]**."),
        ("{1 The Welsh Government} met. We trust {1 the Scottish government}.", "the Scottish government."),
        ("{1 Athens} is hot. We toured {1 Old Athens}. We left {1 Athens}.", "We left Athens."),
        ("{1 Bergen} is wet. Tourists find {1 a city} there.", "Tourists find a city there."),
        (
            "We plan {1 a merger between Acme and Bolt}. {1 This merger} is late.",
            "This merger between Acme and Bolt is late.",
        ),
        ("We wrote {1 two sorting tools}. {1 These} are slow.", "These [two sorting tools] are slow."),
        ("We saw {1 Bergen}. Ann lives {1 there}.", "Ann lives there [Bergen]."),
        ("Add the milk to {1 a bowl}. Stir {1 this} well.", "Stir this well."),
        ("They built {1 private schools}. We toured {1 the schools}.", "We toured the private schools."),
        ("We met {1 five princes}. {1 The princes} left.", "The princes left."),
        ("We saw {1 a wand shop}. Look at {1 this tea shop}.", "Look at this tea shop."),
        ("We saw {1 the media room}. We run {1 the room for the show}.", "We run the room for the show."),
        ("{1 The United Nations} met. We trust {1 NATO}.", "We trust NATO."),
        ("{1 The Labor Party} lost. We like {1 the Liberals}.", "We like the Liberals."),
        ("{1 The Hotel Industry}\n\nWe study {1 this industry}.", "We study this industry."),
        ("We toured {1 Northern Italy}. We were born in {1 Italy}.", "We were born in Italy."),
        ("{1 Tom Alfred Reed} won. We thanked {1 Tom Reed}.", "We thanked Tom Reed."),
        ("They signed {1 a deal on fishing rights}. We read {1 the deal}.", "We read the deal on fishing rights."),
        ("We crossed {1 the Bering Strait}. We fear {1 the narrow strait}.", "the narrow strait [the Bering Strait]."),
        ("We own {1 two new pumps made in Leeds}. {1 These pumps} are loud.", "These pumps made in Leeds are loud."),
        ("We own {1 pumps made in Leeds}. {1 These} are loud.", "These [pumps made in Leeds] are loud."),
        ("We own {1 pumps that Tom built}. {1 These} are loud.", "These are loud."),
        ("I sell {1 a steam pump}. I like {1 this pump, which Tom built}.", "I like this steam pump, which Tom built."),
        ("We saw {1 a map of the town where Ann lives}. We kept {1 the map}.", "We kept the map of the town."),
        ("We saw {1 a map of her town}. We kept {1 the map}.", "We kept the map."),
        ("We need {1 a realistic but exaggerated setup}. We like {1 the setup}.", "We like the setup."),
        ("We saw {1 a herb garden}. We saw {2 the tea gardens}. We like {1 the garden}.", "We like the garden."),
        ("We saw {1 a herb garden}. We saw {2 the tea house}. We like {1 the garden}.", "We like the herb garden."),
        ("We heard {1 a dreadful noise}. {1 The noise} stopped.", "The noise stopped."),
        ("We left {1 the country}. {1 The nation} is poor.", "The nation is poor."),
        ("We studied {1 malaria}. We fear {1 the disease}.", "We fear the disease [malaria]."),
        ("We left in {1 1998}. Ann came {1 that year}.", "Ann came that year [1998]."),
        ("We read {1 a peace treaty}." + " It rained." * 9 + " We kept {1 the treaty}.", "We kept the treaty."),
        ("We use {1 a virtual machine} ({1 VM}). We like {1 the VM}.", "We like the VM [a virtual machine]."),
        ("We met {1 Republican Senators}. We trust {1 Senators}.", "We trust Senators."),
        ("We saw {1 Bergen} ({1 Bjorgvin}). We like {1 the city}.", "We like Bergen."),
        ("{1 Tom Reed} won. “Well done, {1 Tom}!”", "“Well done, Tom!”"),
    ],
)
def test_descriptions_and_short_names(marked, ending):
    assert rewritten(marked, chunk=1).text.endswith(ending)
