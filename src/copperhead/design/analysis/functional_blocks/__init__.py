"""The functional blocks of a large group: `signals` gathers them, `supplies` completes them, `naming` names
them, and `division` runs these steps and says whether the group is worth dividing."""
