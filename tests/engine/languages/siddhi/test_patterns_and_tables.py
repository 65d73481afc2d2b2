import pytest

from tests.engine.command import headrace, written

DEFINITIONS = "define stream A (k string, v int); define stream B (k string, w int); define table T (k string, v int);"


def checked(tmp_path, text):
    return headrace("check", written(tmp_path / "app.siddhi", f"{DEFINITIONS}\n{text};"))


@pytest.mark.parametrize(
    "text",
    [
        "from every first_one=A -> `for`=B[w > first_one.v] select first_one.v, `for`.w insert into Out",
        "from a=A<2> -> a_0=B select a[0].v, a_0.w insert into Out",
        "from every e1=A -> e2=B select count() as n insert into Out",
        "from every e1=A -> e2=B<0:2> -> e3=A[e2[1] is null] select e1.v insert into Out",
        "from every e1=A -> e2=B select e1.k, e2.w as v insert into T",
        "from every e1=A -> e2=B select e1.k having (T.k == k) in T insert into Out",
        "from B[(v == w) in T] insert into Out",
        "from A join T[v > 1] on (T.k == A.k) in T select A.k insert into Out",
        "from A select k, sum(v) as n group by k update T set T.v = convert(n, 'int') on T.k == k",
    ],
)
def test_accepted(tmp_path, text):
    done = checked(tmp_path, text)
    assert done.status == 0, done.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from e1=A -> e1=B select e1.k insert into Out", "two steps are called `e1`"),
        ("from e1=A -> e2=B select k insert into Out", "`k` is ambiguous"),
        ("from e1=A -> e2=B select e3.k insert into Out", "no step `e3`"),
        ("from e1=A -> e2=B select e1.w insert into Out", "no attribute `w`"),
        ("from e1=A<2> -> e2=B select e1.v insert into Out", "pick one"),
        ("from e1=A -> e2=T select e1.v insert into Out", "`T` is a table"),
        ("from e1=A<3:2> -> e2=B select e2.w insert into Out", "no count"),
        ("from e1=A -> e2=B[(T.k == e1.k) in T] select e1.v insert into Out", "names another step"),
        ("from B insert into T", "has the attributes (k string, v int)"),
        ("from A[(k == 'a') in B] insert into Out", "no table `B`"),
        ("from A update T set T.x = 1 on T.k == k", "no attribute `x`"),
        ("from A update T set T.v = k on T.k == k", "is of type int"),
        ("from A join T#window.length(1) select A.k insert into Out", "it has no window"),
        ("from A join T select k insert into Out", "`k` is ambiguous"),
        ("@primaryKey('id') define table U (k string)", "no attribute `id`"),
    ],
)
def test_refused_by_name_and_line(tmp_path, text, message):
    done = checked(tmp_path, text)
    assert (done.status, "line 2" in done.err) == (2, True)
    assert message in done.err
