"""The names of the classes that the VM generates for lambdas, method handles, `+` and switches on types.

Such a name holds a number or an address, which changes from run to run. Each release and tool spells it anew:

    Main$$Lambda$1/1175962212        JDK 8          Main$$Lambda.0x00007f3a01       Graal
    Main$$Lambda$14/0x0000000800c0   JDK 11 to 20   Main$$Lambda$14+0x0800c0.2094   JFR
    Main$$Lambda/0x00007f3a01        from JDK 21    LambdaForm$MH/0x00007f3a01      a method handle
"""

import re

_LAMBDA = "$$Lambda"
_ADDRESS = r"[/+.]0x[0-9a-f]+\b"
_NUMBER = r"[/+.]\d+\b"
_PASSING = re.compile(
    rf"(?<=\$\$Lambda)(?:\$[0-9a-f]+\b)?(?:{_ADDRESS}|{_NUMBER})*"
    rf"|(?<=[\w$]){_ADDRESS}(?:{_NUMBER})*"
    rf"|(?:(?<=LambdaForm\$\w\w)|(?<=LambdaForm\$\w\w\w))(?:{_NUMBER})+"
    r"|_0x[0-9a-f]+(?=\$\$Lambda)"  # the host is hidden too
)


def is_lambda(name: str) -> bool:
    """Whether the class is a lambda's or a method reference's. A member's name may follow."""
    return _LAMBDA in name


def is_hidden(name: str) -> bool:
    """Whether the class has no file. Of lasting names, only those of lambdas, switches and `+` show it."""
    return _LAMBDA in name or "$$TypeSwitch" in name or "$$StringConcat" in name or lasting_name(name) != name


def is_linker(name: str) -> bool:
    """Whether the class is part of the VM's way to a lambda, a `+` or a method handle's target."""
    return name.startswith("java.lang.invoke.")


def host_class(name: str) -> str:
    """The class in which a lambda is written. Any other class is its own host."""
    return name.partition(_LAMBDA)[0]


def lasting_name(text: str) -> str:
    """`demo.Main$$Lambda`, the same in every run. The text may be a class's name, or hold some."""
    return _PASSING.sub("", text) if "0x" in text or "Lambda" in text else text
