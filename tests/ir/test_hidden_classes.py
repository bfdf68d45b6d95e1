import pytest

from irlsp.ir.hidden_classes import host_class, is_hidden, is_lambda, lasting_name


@pytest.mark.parametrize(
    "suffix",
    [
        "",
        "$1",
        "$1/1175962212",
        "$1.1175962212",
        "$14/0x0000000800c01200",
        "$14.0x0000000800c01200",
        "$14+0x0000000800c01200.2094548358",
        "$14+0x0000000800c01200/2094548358",
        "/0x00007f3a01000a00",
        ".0x00007f3a01000a00",
        "+0x00007f3a01000a00",
    ],
)
def test_every_spelling_of_a_lambda_has_one_lasting_name(suffix):
    name = f"demo.Main$Inner$$Lambda{suffix}"
    assert is_lambda(name)
    assert is_hidden(name)
    assert host_class(name) == "demo.Main$Inner"
    assert lasting_name(name) == "demo.Main$Inner$$Lambda"
    assert lasting_name(f"{name}.accept({name}, int)") == "{0}.accept({0}, int)".format(lasting_name(name))


@pytest.mark.parametrize(
    "suffix", ["/0x0000000800c01200", "+0x0000000800c01200.209", ".0x0800c0", "/1175962212"]
)
@pytest.mark.parametrize("lasting", ["java.lang.invoke.LambdaForm$MH", "java.lang.invoke.LambdaForm$DMH"])
def test_a_method_handle_is_hidden_and_no_lambda(lasting, suffix):
    assert is_hidden(lasting + suffix)
    assert not is_lambda(lasting + suffix)
    assert lasting_name(f"{lasting}{suffix}.invoke") == f"{lasting}.invoke"


@pytest.mark.parametrize(
    "name", ["demo.Main$1", "demo/Main$1", "demo.Lambda$2", "demo.Hex0x1f", "demo.v1.x0x.A"]
)
def test_an_ordinary_class_keeps_its_name(name):
    assert not is_hidden(name)
    assert host_class(name) == lasting_name(name) == name
