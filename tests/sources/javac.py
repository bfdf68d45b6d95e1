"""Sites for every allocation, box, call and lock that the real javac writes, as a dump would give them."""

import re
import subprocess
from bisect import bisect_right

from irlsp.ir.frames import HostFrame, Method, Position, type_name
from irlsp.ir.sites import Kind, Site

_INSTRUCTION = re.compile(r"^ +(\d+): (\w+)(?:[^/\n]*// \w+ (.*)| +(\w+))?$", re.MULTILINE)
_BOX = re.compile(r"java/lang/\w+\.valueOf:\(([ZBCSIJFD])\)Ljava/lang/(?!String)")


def compile_sites(java, sources, folder, *options):
    """Each compiled method's sites."""
    subprocess.run(
        [java.with_name("javac"), "-encoding", "UTF-8", "-nowarn", *options, "-d", folder, *sources],
        check=True,
    )
    command = [java.with_name("javap"), "-J-Dstdout.encoding=UTF-8", "-p", "-c", "-l", "-s"]
    listing = subprocess.check_output([*command, *sorted(folder.rglob("*.class"))], encoding="utf-8")
    methods = {}
    for text in listing.split('Compiled from "')[1:]:
        file, holder = re.match(r'(.*)"\n.*?(?:class|interface) ([\w.$]+)', text).groups()
        for header, descriptor, code in re.findall(
            r"^  (\S.*)\n    descriptor: (.*)\n((?:    .*\n)*)", text, re.M
        ):
            name = header.partition("(")[0].split()[-1]
            method = Method(holder, {holder: "<init>", "{};": "<clinit>"}.get(name, name), descriptor)
            methods[method] = list(_sites(method, file, code))
    return methods


def _sites(method, file, code):
    lines = sorted((int(bci), int(line)) for line, bci in re.findall(r"line (\d+): (\d+)", code))
    for bci, opcode, constant, element in _INSTRUCTION.findall(code) if lines else ():
        line = lines[max(bisect_right(lines, int(bci), key=lambda entry: entry[0]) - 1, 0)][1]
        frame = HostFrame(method, int(bci), file, line)
        if work := _work(opcode, constant.replace('"', "") or element, method):
            kind, subject, *callee = work
            yield Site(kind, Position((*map(HostFrame, callee), frame)), subject)


def _work(opcode, operand, method):
    dotted = type_name(operand) if operand.startswith("[") else operand.replace("/", ".")
    link = Method("java.lang.invoke.Invokers$Holder", "linkToTargetMethod")
    match opcode:
        case "new" | "multianewarray":
            return Kind.ALLOCATION, dotted
        case "newarray" | "anewarray":
            return Kind.ALLOCATION, dotted + "[]"
        case "monitorenter":
            return Kind.LOCK, ""
        case "invokedynamic" if "makeConcat" in operand:
            return Kind.ALLOCATION, "byte[]", link
        case "invokedynamic" if not re.search(r"Switch:|:(toString|hashCode|equals):|:\(\)", operand):
            return Kind.ALLOCATION, f"{method.holder}$$Lambda", link
        case "invokestatic" if box := _BOX.match(operand):
            return Kind.BOX, type_name(box[1])
        case "invokestatic" | "invokevirtual" | "invokeinterface" | "invokespecial":
            target = dotted.partition(":")[0]
            return Kind.DIRECT_CALL, target if "." in target else f"{method.holder}.{target}"
    return None
