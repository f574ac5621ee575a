"""The board engine: it places, routes and pours. Data in, data out, and the same result every time."""
