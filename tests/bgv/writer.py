"""Writes small BGV files, for the corners of the format that no real dump here reaches."""

import struct


def int32(value):
    return struct.pack(">i", value)


def uint16(value):
    return struct.pack(">H", value)


def text(value):
    return int32(len(value.encode())) + value.encode()


def define(pool_id, kind, body):
    return b"\0" + uint16(pool_id) + bytes([kind]) + body


def string(pool_id, value):
    return define(pool_id, 1, text(value))


def string_reference(pool_id):
    return b"\x01" + uint16(pool_id)


def node_class(pool_id, name):
    """A class with no edges. It takes the next id too."""
    return define(pool_id, 6, define(pool_id + 1, 3, text(name) + b"\0") + text("") + uint16(0) + uint16(0))


def properties(*pairs):
    """Each pair is a name as a pool entry, and a value with its kind."""
    return uint16(len(pairs)) + b"".join(name + value for name, value in pairs)


def pooled(entry):
    return b"\0" + entry


def node(node_id, class_entry, *pairs):
    return int32(node_id) + class_entry + b"\0" + properties(*pairs)


def body(*nodes, graph_properties=b"\0\0"):
    return graph_properties + int32(len(nodes)) + b"".join(nodes) + int32(0)


def graph(title, graph_body, arguments=()):
    return b"\x01" + int32(0) + text(title) + int32(len(arguments)) + b"".join(arguments) + graph_body


def file(*records, version=(7, 0)):
    return b"BIGV" + bytes(version) + b"".join(records)
