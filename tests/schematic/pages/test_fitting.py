from copperhead.schematic.figures.figure import Figure
from copperhead.schematic.pages.fitting import fit_page
from copperhead.schematic.pages.page_plan import fits
from copperhead.schematic.pages.panel import Panel
from copperhead.schematic.pages.paper import USUAL
from copperhead.schematic.pages.tiling import Tiler
from copperhead.schematic.weights import DEFAULT_WEIGHTS


def panels_of(*sizes):
    return [Panel(f"B{n}", f"B{n}", Figure(), size) for n, size in enumerate(sizes)]


def fits_a4(panels):
    return fits(Tiler(USUAL[0], DEFAULT_WEIGHTS), tuple(panels))


def test_blocks_that_fit_stay_as_they_are():
    panels = panels_of((40, 30), (80, 60), (30, 30))
    assert fit_page(panels, lambda panel: [panel], USUAL, DEFAULT_WEIGHTS) == panels


def test_a_block_moves_to_save_paper_but_the_first_stays():
    panels = panels_of((110, 55), (80, 100), (111, 55))
    fitted = fit_page(panels, lambda panel: [panel], USUAL, DEFAULT_WEIGHTS)
    assert not fits_a4(panels) and fits_a4(fitted)
    assert [panel.group for panel in fitted] == ["B0", "B2", "B1"]


def test_a_block_takes_another_shape_to_save_paper():
    panels = panels_of((120, 100), (130, 60))
    (upright,) = panels_of((70, 100))
    fitted = fit_page(panels, lambda p: [p, upright] if p is panels[1] else [p], USUAL, DEFAULT_WEIGHTS)
    assert fitted == [panels[0], upright]


def test_groups_keep_the_order_that_the_author_gave():
    panels = panels_of((110, 55), (80, 100), (111, 55))
    assert fit_page(panels, lambda panel: [panel], USUAL, DEFAULT_WEIGHTS, ["B0", "B1", "B2"]) == panels
