"""From blocks to sheets: boxes, pages, the root block diagram, and the text of the files."""
