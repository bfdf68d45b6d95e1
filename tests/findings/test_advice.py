"""Advice is never harmful and never impossible."""

import re

import pytest

from irlsp.ir.sites import Cause, Compiler, Kind, Refusal, Why
from tests.findings.check import JAVA, analysis_of, at, compiled, foreign, java, new_item, site

ADD = java("add")
# The source does not show what becomes of the item.
OPAQUE = {"src/app/Cart.java": JAVA.replace("last = item;", "Log.note(item);").replace("return item;", "")}


def advice_on(tmp_path, *sites):
    return [each.advice for each in analysis_of(tmp_path, compiled(ADD, *sites), files=OPAQUE).findings]


@pytest.mark.parametrize("why", Why)
def test_no_advice_is_to_share_an_object(tmp_path, why):
    [advice] = advice_on(tmp_path, new_item(cause=Cause(why)))
    assert not re.search("once|reuse|use again|keep its result|preallocate|static final field", advice)


def test_with_no_known_cause_there_is_no_advice(tmp_path):
    assert advice_on(tmp_path, new_item()) == [""]


def test_no_advice_is_to_edit_the_jdk(tmp_path):
    passed = new_item(cause=Cause(Why.PASSED_TO_CALL, "java.util.Objects.toString"))
    refused = Cause(Why.INLINING_REFUSED, "too big")
    call = site(Kind.DIRECT_CALL, "java.util.HashMap.put", java("add", 8), cause=refused)
    on_object, on_call = advice_on(tmp_path, passed, call)
    assert "not yours to change" in on_object and "small enough" not in on_call


def test_no_advice_is_to_add_an_overload_to_the_jdk(tmp_path):
    box = site(Kind.BOX, "int", java("add", 7), cause=Cause(Why.PASSED_TO_CALL, "java.util.Objects.toString"))
    [advice] = advice_on(tmp_path, box)
    assert "takes an object" in advice and "add" not in advice


def test_a_librarys_own_finding_does_not_ask_for_an_edit(tmp_path):
    resize = foreign("java.util.HashMap", "resize")
    table = site(Kind.ALLOCATION, "java.util.HashMap$Node[]", resize, cause=Cause(Why.RETURNED))
    [finding] = analysis_of(tmp_path, compiled(resize, table), show_library=True).findings
    assert finding.advice.startswith("This code is a library's") and not finding.idiom


def test_a_returned_object_stays_where_a_caller_keeps_it(tmp_path):
    stored = Cause(Why.STORED_IN_FIELD, "app.Cart.last", at(java("buy", 19)))
    alone = compiled(ADD, new_item(cause=Cause(Why.RETURNED)))
    inlined = compiled(java("buy"), new_item(java("buy", 19), cause=stored))
    findings = analysis_of(tmp_path, alone, inlined, files=OPAQUE).findings
    [returned] = [each for each in findings if each.cause_kind == "returned"]
    assert returned.advice == "No compiler can remove it while `Cart.last` holds it."


def test_a_string_that_a_library_makes_for_itself_gets_no_advice_about_text(tmp_path):
    inner = site(Kind.ALLOCATION, "java.lang.String", foreign("java.io.File", "exists"), java("add", 7))
    [advice] = advice_on(tmp_path, inner)
    assert "the work of `File.exists`" in advice


def finding_in(tmp_path, body, subject, *inner, method="add", cause=None, size=None):
    """For an allocation on the first line of a method's or a constructor's body."""
    head = "Cart()" if method == "<init>" else "Item add(int price)"
    source = f"package app;\nclass Cart {{\n  {head} {{\n    {body}\n  }}\n}}\n"
    made = site(Kind.ALLOCATION, subject, *inner, java(method, 4), cause=cause, size=size)
    results = analysis_of(tmp_path, compiled(java(method), made), files={"src/app/Cart.java": source})
    [finding] = results.findings
    return finding


@pytest.mark.parametrize(
    ("rest", "idiom"),
    [
        ("if (price < 0) errors.add(1);", "java/unused-collection"),
        ("other.errors.add(1);", "java/unused-collection"),
        ("errors.add(1);", ""),
        ("for (int each : prices)\r\n\tthis.errors.add(each);", ""),
    ],
)
def test_a_collection_that_the_code_goes_on_to_fill_is_needed(tmp_path, rest, idiom):
    finding = finding_in(tmp_path, f"errors = new ArrayList<>();\n{rest}", "java.util.ArrayList")
    assert finding.idiom == idiom
    assert finding.advice.startswith("If it often stays empty" if idiom else "This code goes on to fill it")


@pytest.mark.parametrize(
    ("body", "subject", "advice"),
    [
        ("item = new Item();", "app.Item", "If it often goes unused, create it"),
        ("item = new Item(other);", "app.Item", "and its arguments stay the same, create it"),
        ("item = new Item();\nitem.open();", "app.Item", "It is needed, unless"),
        ("items = new Item[8];", "app.Item[]", "If it often stays empty"),
        ("text = new char[128];", "char[]", "reset one Cart"),
        ("text = count == 0 ? NONE : new char[count];", "char[]", "Each Cart needs an array"),
        ("items = new Item[8];\nitems[0] = first;", "app.Item[]", "Each Cart needs an array"),
        ("this.bits = bits.clone();", "int[]", "needed if it or the original may change"),
    ],
)
def test_only_a_part_that_its_constructor_leaves_unused_can_be_made_later(tmp_path, body, subject, advice):
    stored = Cause(Why.STORED_IN_FIELD, "app.Cart.part")
    assert advice in finding_in(tmp_path, body, subject, method="<init>", cause=stored).advice


@pytest.mark.parametrize(
    ("body", "subject", "advice"),
    [
        ("Item old = first(); all.add(new Item(old));", "app.Item", "It is a copy"),
        ("Item parent = first(); all.add(new Item(parent));", "app.Item", "hold `parent` itself"),
        ("all.add(new Item(price, 2));", "app.Item", "an array for each of its few fields"),
        ("all.add(new Item(true, 2));", "app.Item", "All start alike"),
        ("all.add(new Line(new Item(price, 2)));", "app.Item", "its few values as fields"),
        ("all.push(new Item(price, 2));", "app.Item", "fill them again at the next push"),
        ("last = new Node(price, head);", "app.Node", "a node for each element"),
        ("Item it = free.poll(); if (it == null) it = new Item(); all.add(it);", "app.Item", "pool is empty"),
        ("all.add(new ItemIterator(price));", "app.ItemIterator", "access by index"),
        ("items = new Item[price];", "app.Item[]", "nothing else holds"),
    ],
)
def test_the_advice_on_what_is_kept_goes_by_how_it_is_made(tmp_path, body, subject, advice):
    assert advice in finding_in(tmp_path, body, subject, size=24).advice


@pytest.mark.parametrize(("use", "is_carrier"), [("getPrice()", True), ("setPrice(1)", False)])
def test_an_object_that_is_changed_is_no_carrier_of_values(tmp_path, use, is_carrier):
    finding = finding_in(tmp_path, f"Item item = new Item(price); item.{use};", "app.Item", size=24)
    assert ("local variables" in finding.advice) is is_carrier


@pytest.mark.parametrize(
    ("body", "subject", "callee"),
    [
        ("last = seen.clone();", "java.util.BitSet", ("java.util.BitSet", "clone")),
        (
            "for (Item each : all.values()) use(each);",
            "java.util.HashMap$Values",
            ("java.util.HashMap", "values"),
        ),
    ],
)
def test_what_a_call_returns_is_not_taken_for_a_new_empty_collection(tmp_path, body, subject, callee):
    assert finding_in(tmp_path, body, subject, foreign(*callee)).idiom != "java/unused-collection"


@pytest.mark.parametrize(
    ("holder", "node", "advice"),
    [
        ("HashMap", "HashMap$Node", "open addressing"),
        ("TreeMap", "TreeMap$Entry", "A sorted map"),
        ("LinkedHashMap", "LinkedHashMap$Entry", "keeps its order"),
        ("concurrent.ConcurrentHashMap", "concurrent.ConcurrentHashMap$Node", "A concurrent map"),
    ],
)
def test_a_map_is_not_to_lose_its_order_or_its_safety(tmp_path, holder, node, advice):
    put = foreign(f"java.util.{holder}", "put")
    assert advice in finding_in(tmp_path, "all.put(name, name);", f"java.util.{node}", put).advice


@pytest.mark.parametrize(("source", "has_input"), [("name", True), ("text", False)])
def test_only_text_that_goes_in_can_come_out_unchanged(tmp_path, source, has_input):
    body = (
        f"StringBuilder text = new StringBuilder();\ntext.append({source}.charAt(0)); use(text.toString());"
    )
    finding = finding_in(tmp_path, body, "java.lang.StringBuilder")
    assert finding.idiom == ("java/builder-per-call" if has_input else "java/builder-for-each-text")


def test_digits_that_are_gathered_to_be_parsed_need_no_text(tmp_path):
    body = "StringBuilder text = new StringBuilder();\ntext.append(next()); Long.parseLong(text.toString());"
    assert "add up the digits" in finding_in(tmp_path, body, "java.lang.StringBuilder").advice


def test_a_librarys_object_is_not_taken_for_its_array(tmp_path):
    inner = foreign("java.util.BitSet", "<init>")
    finding = finding_in(tmp_path, "BitSet seen = new BitSet(price);\nseen.get(1);", "long[]", inner)
    assert "one array" not in finding.advice


def test_a_constructors_reference_is_not_taken_for_its_objects(tmp_path):
    assert "keeps it" not in finding_in(tmp_path, "factory = Item::new;", "app.Item").advice


def test_an_appendable_is_not_said_to_take_numbers(tmp_path):
    body = "Appendable text = open(); text.append(Integer.toString(price));"
    finding = finding_in(tmp_path, body, "byte[]", foreign("java.lang.Integer", "toString"))
    assert finding.idiom == "java/number-text"


@pytest.mark.parametrize(
    ("form", "advice"),
    [("%d %s", "join the parts with"), ("%3d %s", "add the padding"), ("%3d %.2f", "rounds or localizes")],
)
def test_the_advice_on_a_format_fits_what_it_does(tmp_path, form, advice):
    body = f'last = String.format("{form}", price, name);'
    finding = finding_in(tmp_path, body, "java.util.Formatter", foreign("java.lang.String", "format"))
    assert advice in finding.advice


@pytest.mark.parametrize(
    ("body", "is_scratch"),
    [
        ("int[] codes = new int[price];\nlast = new String(codes, 0, 1);", True),
        ("int[] codes = new int[price];\nfor (int each : codes) price++;", True),
        ("int[] codes = new int[price];\nLog.note(codes, 1);", False),
        ("return new int[price];", False),
        ("bits = new int[price];", False),
        ("int[] longer = new int[price];\nthis.bits = longer;", False),
        ("int[] bits = new int[price];\nreturn new Item(1, bits);", False),
    ],
)
def test_only_an_array_that_stays_in_its_method_is_to_be_used_again(tmp_path, body, is_scratch):
    varying = Cause(Why.NOT_REPLACEABLE, "its length is not a constant")
    advice = finding_in(tmp_path, body, "int[]", cause=varying).advice
    assert ("used again" in advice) is ("go by a count" in advice) is is_scratch


@pytest.mark.parametrize(("rest", "escapes"), [("price = bits[0];", False), ("this.bits = bits;", True)])
def test_an_array_in_a_field_is_not_said_to_stay_in_its_method(tmp_path, rest, escapes):
    varying = Cause(Why.NOT_REPLACEABLE, "its length is not a constant")
    finding = finding_in(tmp_path, f"int[] bits = new int[price];\n{rest}", "int[]", cause=varying)
    assert ("does not escape" in finding.why) is not escapes


@pytest.mark.parametrize("length", ["count * 2", "count + 16"])
def test_an_array_that_is_copied_into_its_successor_is_outgrown(tmp_path, length):
    body = f"int[] more = new int[{length}];\nSystem.arraycopy(bits, 0, more, 0, count);\nbits = more;"
    assert finding_in(tmp_path, body, "int[]").idiom == "java/array-growth"


def test_an_object_is_not_to_be_kept_from_its_own_constructor(tmp_path):
    refused = Cause(Why.PASSED_TO_CALL, "app.Item.<init>", refusal=Refusal("app.Item.<init>", "too big"))
    finding = finding_in(tmp_path, "Log.note(new Item(price));", "app.Item", cause=refused)
    assert "Item.<init>" in finding.why and not finding.advice


def test_a_buffer_that_a_library_makes_is_the_callers_to_keep(tmp_path):
    inner = foreign("java.nio.ByteBuffer", "allocate")
    finding = finding_in(tmp_path, "data = ByteBuffer.allocate(price);", "byte[]", inner)
    assert finding.advice.startswith("`Cart.add` keeps it in `data` (Cart.java:4).")


def test_a_copy_that_goes_into_a_field_is_not_to_be_replaced_by_its_original(tmp_path):
    stored = Cause(Why.STORED_IN_FIELD, "app.Cart.bits")
    finding = finding_in(tmp_path, "bits = bits.clone();", "int[]", cause=stored)
    assert "others who hold that see no change" in finding.advice and "use the original" not in finding.advice


@pytest.mark.parametrize(("annotation", "advice"), [("", "Return the primitive"), ("@Override ", "needed")])
def test_an_overriding_method_is_not_told_to_change_its_result(tmp_path, annotation, advice):
    source = f"package app;\nclass Cart {{\n  {annotation}Object add(int price) {{\n return price;\n }}\n}}\n"
    box = site(Kind.BOX, "int", java("add", 4), cause=Cause(Why.RETURNED))
    [finding] = analysis_of(tmp_path, compiled(ADD, box), files={"src/app/Cart.java": source}).findings
    assert advice in finding.advice


def test_no_advice_is_to_name_a_class_that_only_a_library_sees(tmp_path):
    callee = "java.util.concurrent.locks.AbstractQueuedSynchronizer.signalNext"
    refused = Cause(Why.INLINING_REFUSED, "unloaded signature classes")
    assert advice_on(tmp_path, site(Kind.DIRECT_CALL, callee, java("add", 8), cause=refused)) == [""]


def test_a_stream_inside_the_jdk_is_not_the_readers_to_change(tmp_path):
    inner = foreign("java.util.stream.ReduceOps", "accept"), foreign("java.lang.String", "format")
    [advice] = advice_on(tmp_path, site(Kind.BOX, "int", *inner, java("add", 7)))
    assert "mapToInt" not in advice


def test_a_collection_for_a_new_key_is_not_said_to_stay_empty(tmp_path):
    body = "byName.computeIfAbsent(name, key -> new ArrayList<>());"
    finding = finding_in(tmp_path, body, "java.util.ArrayList", method="lambda$add$0")
    assert finding.advice.startswith("It is made only for a new key")


@pytest.mark.parametrize(
    ("view", "is_list"), [("", True), ("java.util.Collections$UnmodifiableCollection", False)]
)
def test_only_a_list_is_to_be_walked_by_index(tmp_path, view, is_list):
    inner = [foreign(holder, "iterator") for holder in ("java.util.ArrayList", view) if holder]
    finding = finding_in(tmp_path, "for (Item item : items()) use(item);", "java.util.ArrayList$Itr", *inner)
    assert ("by index" in finding.advice) is is_list


def test_the_levels_of_a_recursion_are_not_to_share_an_array(tmp_path):
    body = "int[] codes = new int[100];\nadd(price - 1); price = codes[price];"
    advice = finding_in(tmp_path, body, "int[]").advice
    assert "each level needs its own" in advice and "used again" not in advice


@pytest.mark.parametrize(
    ("use", "is_shared"),
    [
        ("synchronized (it) { price++; }", False),
        ("if (last == it) price++;", False),
        ("use(it != null);", True),
    ],
)
def test_an_empty_array_whose_identity_counts_is_not_to_be_shared(tmp_path, use, is_shared):
    finding = finding_in(tmp_path, f"Object it = new byte[0];\n{use}", "byte[]")
    assert (finding.idiom == "java/empty-array") is is_shared


def test_a_counters_advice_is_not_for_its_key(tmp_path):
    body = "all.merge(price & 1023, 1000L, Long::sum);"
    source = (
        f"package app;\nclass Cart {{\n  Map<Integer, Long> all;\n  void add(int price) {{\n{body}\n}}}}\n"
    )
    boxes = [site(Kind.BOX, each, java("add", 5, bci)) for bci, each in enumerate(("int", "long"))]
    results = analysis_of(tmp_path, compiled(java("add"), *boxes), files={"src/app/Cart.java": source})
    assert [each.subject for each in results.findings if each.idiom == "java/boxed-counter"] == ["long"]


@pytest.mark.parametrize("compiler", [Compiler.C2, Compiler.GRAAL])
def test_no_test_is_advised_that_graal_has_already_put_first(tmp_path, compiler):
    source = "package app;\nclass Cart {\n  void add(int price) {\n    Item it = new Item();\n"
    source += "    if (it.size() > price) last = it;\n  }\n}\n"
    made = site(
        Kind.ALLOCATION, "app.Item", java("add", 4), cause=Cause(Why.STORED_IN_FIELD, "app.Cart.last")
    )
    own = compiled(java("add"), made, compiler=compiler)
    [finding] = analysis_of(tmp_path, own, files={"src/app/Cart.java": source}).findings
    assert ("test before making it" in finding.advice) is (compiler is Compiler.C2)
