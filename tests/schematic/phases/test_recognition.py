"""What the nets and recognition phases ensure, on the examples."""

from dataclasses import replace

from support.schematic_phases import each_example, list_units, load_circuit, recognise

from copperhead.schematic.nets.net_styles import classify_nets
from copperhead.schematic.weights import DEFAULT_WEIGHTS


def list_clusters(name):
    return [cluster for group in recognise(name).values() for cluster in group.clusters]


@each_example
def test_no_two_nets_share_a_text_even_if_one_has_the_name_made_up_for_another(name):
    circuit = load_circuit(name)
    last = replace(circuit.nets[-1], named=False)
    circuit = replace(circuit, nets=(*circuit.nets[:-1], last))
    made_up = classify_nets(circuit, DEFAULT_WEIGHTS)[last.pins[0]].text
    first = replace(circuit.nets[0], name=made_up.swapcase(), named=True)

    net_at = classify_nets(replace(circuit, nets=(first, *circuit.nets[1:])), DEFAULT_WEIGHTS)

    assert len({net.text.casefold() for net in net_at.values()}) == len(circuit.nets)


@each_example
def test_every_unit_is_in_exactly_one_element(name):
    units = [unit for cluster in list_clusters(name) for each in cluster.elements for unit in each.units]
    repeats = (repeat for group in recognise(name).values() for array in group.repeats for repeat in array)
    copied = [unit[:2] for repeat in repeats for copy in repeat.copies for unit in copy.units.values()]
    assert sorted([*((unit.part.ref, unit.number) for unit in units), *copied]) == list_units(name)


@each_example
def test_the_elements_of_a_cluster_hang_together_by_wired_terminals(name):
    for cluster in list_clusters(name):
        nets = {each: {t.net for t in each.terminals if t in cluster.wired} for each in cluster.elements}
        reached = cluster.elements[:1]
        for element in reached:
            reached += [each for each in nets if each not in reached and nets[each] & nets[element]]
        assert set(reached) == set(cluster.elements)


@each_example
def test_a_small_part_is_in_the_cluster_of_a_pin_that_it_serves(name):
    served = 0
    for group in recognise(name).values():
        cluster_of = {element: cluster for cluster in group.clusters for element in cluster.elements}
        for small in (each for each in cluster_of if each.is_passive):
            signals = {net for net in small.nets if not net.is_rail}
            if any(not each.is_passive and signals.intersection(each.nets) for each in cluster_of):
                served += 1
                others = (each for each in cluster_of[small].elements if each is not small)
                assert any(set(small.nets) & set(each.nets) for each in others), small
    assert served


def test_the_examples_patterns_are_recognised():
    def find_patterns(name):
        return {type(each).__name__ for cluster in list_clusters(name) for each in cluster.elements}

    assert find_patterns("macropad") >= {"Matrix", "DecouplingBank"}
    assert find_patterns("rp2040-dev") >= {"Resonator", "Series"}
    assert find_patterns("mic-preamp") >= {"Parallel", "Column"}
