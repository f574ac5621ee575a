"""Small blocks, and a project that uses them."""

import json

from support.projects import R_0603, part, write_files

from copperhead.project.project import Project


def resistor(ref, value):
    return {"ref": ref, "libId": "Device:R", "value": value, "footprint": R_0603}


def divider(**more):
    return {
        "version": 1,
        "ports": ["IN", "OUT", "GND"],
        "parameters": {"top": "10k", "ratio": {"default": 0.5, "min": 0.01, "max": 0.99}},
        "parts": [resistor("R1", "${top}"), resistor("R2", "${E96(top * ratio / (1 - ratio))}")],
        "nets": [
            {"name": "IN", "pins": ["R1.1"]},
            {"name": "OUT", "pins": ["R1.2", "R2.1"]},
            {"name": "GND", "pins": ["R2.2"]},
        ],
        **more,
    }


def channel(number, **more):
    nets = {"IN": "VIN", "OUT": f"AIN{number}", "GND": "GND"}
    return {"name": f"CH{number}", "block": "blocks/halver.block.json", "group": "Main", "nets": nets, **more}


def probes(*instances):
    header = "Connector_PinHeader_2.54mm:PinHeader_1x03_P2.54mm_Vertical"
    return {
        "version": 1,
        "parts": [part("J1", "Connector_Generic:Conn_01x03", "Probes", header)],
        "nets": [
            {"name": "VIN", "kind": "power", "pins": ["J1.1"]},
            {"name": "AIN1", "pins": ["J1.2"]},
            {"name": "GND", "pins": ["J1.3"]},
        ],
        "instances": list(instances),
        "conditions": {"sources": [{"pin": "J1.1", "returns": "J1.3", "volts": 12}]},
    }


def write_project(folder, intent, **blocks):
    files = {f"blocks/{name}.block.json": block for name, block in ({"halver": divider()} | blocks).items()}
    write_files(
        folder, {name: json.dumps(data) for name, data in (files | {"schematic.intent.json": intent}).items()}
    )
    return Project(folder)
