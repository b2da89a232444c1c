"""The members that Lombok generates. The fixture's members were compared with the classes that Lombok 1.18.24 makes."""

from pathlib import Path

import pytest
from java.java_support import analyse, apis, calls

CLASSES = (Path(__file__).parent / "fixtures/Lombok.java.txt").read_text()
TRIM = "java.lang.String.trim"


def last_call(body, head=""):
    code = f"package shop; {head} class Use {{ void f(Basket basket, Fluent fluent, Order order) {{ {body} }} }}"
    return calls(analyse({"shop/Use.java": code, "shop/All.java": CLASSES}))[-1].target


@pytest.mark.parametrize(
    ("body", "api"),
    [
        ("basket.getItems().get(0).trim();", TRIM),
        ("basket.isPaid();", "shop.Basket.isPaid"),
        ("basket.setOpen(basket.isOpen());", "shop.Basket.isOpen"),
        ("basket.setOpen(true);", "shop.Basket.setOpen"),
        ("basket.getGift().booleanValue();", "java.lang.Boolean.booleanValue"),
        ("basket.getCode().reverse();", "java.lang.StringBuilder.reverse"),
        ("basket.getSecret();", "getSecret"),
        ("basket.getShop();", "getShop"),
        ('basket.setOwner("");', "setOwner"),
        ('new Basket("", "");', "shop.Basket.new"),
        ("new Basket();", "new"),
        ('new Pair<>(1, "", "").withLeft(2).getRight().trim();', TRIM),
        ('Box.of("").getContent().trim();', TRIM),
        ('fluent.name("").path("").setPlain("").name().trim();', TRIM),
        ("fluent.more();", "more"),
        ("Fluent.shared().trim();", TRIM),
        ('Built.named("");', "shop.Built.named"),
        ('new Built("", 1);', "shop.Built.new"),
        (
            'Order.builder().id("").entry("").price("", null).firstChild("").clearEntries().build().getId().trim();',
            TRIM,
        ),
        ("order.toBuilder().entries(null);", "shop.Order.OrderBuilder.entries"),
        ('Mail.draft().withTo("").done();', "shop.Mail.Draft.done"),
        ('Mail.<String>builder().first("").build().get(0).trim();', TRIM),
        ('Dog.builder().name("").breed("").name("").build().getBreed().trim();', TRIM),
        ("Size.SMALL.getLabel().trim();", TRIM),
        ("Point.builder().x(1).build().withX(2).name().trim();", TRIM),
        ("Row.Fields.title.trim();", TRIM),
        ('new Row("");', "shop.Row.new"),
        ('new Refused("", null);', "shop.Refused.new"),
        ("new Outer.Inner().getText().trim();", TRIM),
    ],
)
def test_generated_members(body, api):
    assert last_call(body).api == api


def test_a_utility_class_has_static_members():
    code = 'import static shop.Texts.*; class A { void f() { tidy("").trim(); } }'
    assert apis(analyse({"A.java": code, "shop/Texts.java": CLASSES})) == ["shop.Texts.tidy", TRIM]


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("import lombok.val;", 'val s = ""; s.trim();'),
        ("import lombok.*;", "for (val s : basket.getItems()) s.trim();"),
        ("", 'lombok.val s = ""; s.trim();'),
        ("", 'lombok.var s = ""; s.trim();'),
        ("import lombok.*;", '@Cleanup val in = new java.util.Scanner(""); in.next().trim();'),
    ],
)
def test_val_takes_the_type_of_its_value(head, body):
    assert last_call(body, head).api == TRIM


@pytest.mark.parametrize(
    ("head", "logger"),
    [
        ("import lombok.extern.slf4j.Slf4j; @Slf4j", "org.slf4j.Logger"),
        ('import lombok.extern.log4j.*; @Log4j2(topic = "a")', "org.apache.logging.log4j.Logger"),
        ("@lombok.extern.java.Log", "java.util.logging.Logger"),
        ("import lombok.extern.apachecommons.CommonsLog; @CommonsLog", "org.apache.commons.logging.Log"),
    ],
)
def test_loggers(head, logger):
    code = head + ' class A { class B { void f() { log.info("a"); } } }'
    assert apis(analyse({"A.java": code})) == [f"{logger}.info"]


@pytest.mark.parametrize("imports", ["import acme.Value; import lombok.*;", "import lombok.Getter;"])
def test_another_annotation_of_the_same_name_generates_nothing(imports):
    assert apis(analyse({"A.java": imports + "@Value class A { String s; void f(A a) { a.getS(); } }"})) == ["getS"]
