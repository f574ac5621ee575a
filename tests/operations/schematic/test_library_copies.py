from support.projects import R_0603, drafted, resistors

from copperhead.kicad.library import tables
from copperhead.operations.schematic.library_copies import plan_additions, read_symbols
from copperhead.project.libraries import ProjectLibraries


def test_additions_extend_the_copies_that_are_there_and_hide_no_other_library(tmp_path):
    project = drafted(tmp_path, resistors())
    libraries = ProjectLibraries(project)
    symbols = [libraries.symbol(lib_id) for lib_id in ("Device:LED", "Connector:TestPoint")]
    footprints = [R_0603.replace("0603_1608", "0805_2012"), "LED_SMD:LED_0603_1608Metric"]
    plan = plan_additions(tmp_path, libraries, symbols, footprints, lambda kind, nickname: False)
    project.write_all({**plan.copies, **plan.tables})

    folder = tmp_path / "copperhead-libraries"
    assert read_symbols(folder / "Device.kicad_sym", "Device").keys() == {"Device:R", "Device:LED"}
    assert len(list((folder / "Resistor_SMD.pretty").iterdir())) == 2
    named = {row.nickname for name in tables.FILE_NAME.values() for row in tables.read(tmp_path / name)}
    assert named == {"Device", "Device_stock", "Resistor_SMD", "Resistor_SMD_stock"}
