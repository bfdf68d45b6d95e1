"""How a field is stored."""

LONG = 0  # also a reference to a constant
INT = 1
BYTE = 2
FLOAT = 3
DOUBLE = 4
STRING = 5
RECORD = 6
ARRAY = 7
UNKNOWN = 8

OF_PRIMITIVES = {
    "long": LONG,
    "int": INT,
    "short": INT,
    "char": INT,
    "byte": BYTE,
    "boolean": BYTE,
    "float": FLOAT,
    "double": DOUBLE,
    "java.lang.String": STRING,
}
