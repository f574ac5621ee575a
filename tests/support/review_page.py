"""Reads what the review page's panes show."""


def sight(page, pane):
    """The middle of what the pane shows, and its width, in mm."""
    left, top, width, height = map(
        float, page.ask(f"document.querySelector('#{pane} svg').getAttribute('viewBox')").split()
    )
    return left + width / 2, top + height / 2, width


def under(page, pane, pixel):
    return page.ask(f"""(() => {{
        const inverse = document.querySelector('#{pane} svg').getScreenCTM().inverse();
        const point = new DOMPoint{pixel}.matrixTransform(inverse);
        return [point.x, point.y];
    }})()""")


def mark(page, pane):
    """The middle of the pane's mark on the screen."""
    box = page.ask(f"document.querySelector('#{pane} .marks *').getBoundingClientRect().toJSON()")
    assert box["width"] > 10
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def shown(page):
    return page.texts(".pane:not([hidden]) [data-view][aria-pressed=true]")


def pixel(page, pane, point):
    """Where a point of the pane's view is on the screen."""
    return tuple(
        page.ask(f"""(() => {{
        const matrix = document.querySelector('#{pane} svg').getScreenCTM();
        const point = new DOMPoint{point}.matrixTransform(matrix);
        return [point.x, point.y];
    }})()""")
    )
