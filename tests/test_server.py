import asyncio
import io
import json
import os
import signal
from contextlib import closing
from http.client import HTTPConnection

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
from click.testing import CliRunner
from fastapi import FastAPI
from fastapi.testclient import TestClient

import ogive
from ogive.cli import main
from ogive.server import create_app, running, scoring
from ogive.server.scoring import ARROW, CSV, JSON
from tests.samples import ratings, ratings_bank, with_ids, worded, worded_bank
from tests.serving import serving

SINGLE, BATCH = "/banks/mood/score", "/banks/mood/batch"


def banks():
    return {"mood": ratings_bank(), "words": worded_bank()}


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(banks())) as client:
        yield client


def records(scores):
    return scores.astype(object).where(scores.notna(), None).to_dict("records")


def encoded(table, form):
    if form == CSV:
        return table.to_csv(index=False).encode()
    if form == JSON:
        persons = [{"id": row.pop("id"), "responses": row} for row in records(table)]
        return json.dumps({"persons": persons}).encode()
    body, arrow = io.BytesIO(), pa.Table.from_pandas(table)
    with pa.ipc.new_stream(body, arrow.schema) as writer:
        writer.write_table(arrow)
    return body.getvalue()


def decoded(body, form):
    if form == JSON:
        return json.loads(body)["scores"]
    if form == CSV:
        types = pa.csv.ConvertOptions(column_types={"id": pa.string()})
        return pa.csv.read_csv(io.BytesIO(body), convert_options=types).to_pylist()
    return pa.ipc.open_stream(body).read_all().to_pylist()


@pytest.mark.parametrize(
    ("bank", "responses"),
    [
        ("mood", {"Q1": 3, "Q2": 5, "Q4": None}),
        ("mood", {"q1": " 3", "Q2": 5.0, "Q4": "NA"}),
        ("mood", [3, 5, None, None, None, None]),
        ("words", {"Q1": "Sometimes", "Q2": "Always"}),
        ("words", {"Q1": "sometimes", "Q2": 5}),
    ],
)
def test_single_scores_are_those_of_python(client, bank, responses):
    reply = client.post(f"/banks/{bank}/score", json={"id": "007", "responses": responses})
    assert [reply.json()] == records(ratings_bank().score({"id": "007", "Q1": 3, "Q2": 5}))


def test_no_answer_is_dropped_unseen(client):
    reply = client.post(SINGLE, json={"responses": {"Q1": 3, "Q9": 1}}).json()
    assert (reply["n_answered"], reply["n_ignored"]) == (1, 1)
    assert "'Q9'" in reply["warnings"][0]
    empty = client.post(SINGLE, json={"responses": {}}).json()
    assert (empty["status"], empty["location"]) == ("empty", None)


@pytest.mark.parametrize("sent", [JSON, CSV, ARROW])
@pytest.mark.parametrize("wanted", [JSON, CSV, ARROW, "*/*"])
def test_batch_scores_are_those_of_python(client, sent, wanted):
    table = with_ids(worded(ratings(20)))
    table.iloc[3, 1:] = None
    headers = {"Content-Type": sent, "Accept": wanted}
    reply = client.post("/banks/words/batch", content=encoded(table, sent), headers=headers)
    form = sent if wanted == "*/*" else wanted
    assert reply.headers["content-type"].startswith(form)
    assert decoded(reply.content, form) == records(worded_bank().score(table))


@pytest.mark.parametrize("bad", [9, "nine"])
def test_flagging_fails_only_the_bad_row(client, bad):
    persons = [{"responses": {"Q1": answer, "Q2": 3}} for answer in (2, bad)]
    assert "row 2, item 'Q1'" in client.post(BATCH, json={"persons": persons}).json()["detail"]
    scores = client.post(f"{BATCH}?on_invalid=flag", json={"persons": persons}).json()["scores"]
    assert [score["status"] for score in scores] == ["ok", "invalid"]


def test_a_refusal_comes_back_from_a_helper_process(client):
    body = b"Q1,Q2\n" + b"1,2\n" * 50_000 + b"1,9\n"
    reply = client.post(BATCH, content=body, headers={"Content-Type": CSV})
    assert (reply.status_code, "line 50002" in reply.json()["detail"]) == (422, True)


def test_an_empty_batch(client):
    assert client.post(BATCH, json={"persons": []}).json()["scores"] == []


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/banks/other/score", {}, 404, "'other'"),
        (SINGLE, [], 422, "JSON object"),
        (SINGLE, {}, 422, "'responses'"),
        (SINGLE, {"answers": {}}, 422, "'answers'"),
        (SINGLE, {"responses": [1]}, 422, "6 answers"),
        (SINGLE, {"responses": {"Q2": 9}}, 422, "'Q2'"),
        (SINGLE, {"responses": {"Q2": 1e300}}, 422, "'Q2'"),
        (SINGLE, {"responses": {"Q2": "x"}}, 422, "'Q2'"),
        (SINGLE, {"responses": {"Q2": [1]}}, 422, "'Q2'"),
        (SINGLE, {"responses": {"Q9": 1}}, 422, "'Q9'"),
        (SINGLE, {"responses": {}, "id": {}}, 422, "'id'"),
        (SINGLE, {"responses": {}, "estimator": "best"}, 422, "estimator"),
        (SINGLE, {"responses": {}, "estimator": ["eap"]}, 422, "'estimator'"),
        (SINGLE, {"responses": {}, "on_invalid": "skip"}, 422, "on_invalid"),
        (f"{SINGLE}?scored=maybe", {"responses": {}}, 422, "'scored'"),
        (f"{SINGLE}?estimater=eap", {"responses": {}}, 422, "'estimater'"),
        (BATCH, {"persons": {}}, 422, "'persons'"),
        (BATCH, {"persons": [{"responses": {}}, 3]}, 422, "'persons[1]'"),
        (BATCH, {"persons": [{"responses": {}, "test": "A"}]}, 422, "'persons[0].test'"),
    ],
)
def test_bad_requests_name_the_field(client, path, body, status, named):
    reply = client.post(path, json=body)
    assert (reply.status_code, named in reply.json()["detail"]) == (status, True), reply.text


@pytest.mark.parametrize(
    ("form", "body", "status", "named"),
    [
        (JSON, b'{"persons": [', 422, "not valid JSON"),
        (CSV, b"", 422, "empty"),
        (CSV, b"Q1,Q2\n1,2\n1,9\n", 422, "line 3"),
        (ARROW, b"Q1,Q2\n1,2\n", 422, "damaged"),
        ("application/xml", b"<a/>", 415, "Content-Type"),
    ],
)
def test_bad_bodies(client, form, body, status, named):
    reply = client.post(BATCH, content=body, headers={"Content-Type": form})
    assert (reply.status_code, named in reply.json()["detail"]) == (status, True), reply.text


def test_listing_and_description(client):
    entry = {"name": "mood", "family": "dual", "items": list(ratings())}
    assert client.get("/banks").json()[0] == client.get("/banks/mood").json() == entry
    paths = client.get("/openapi.json").json()["paths"]
    assert "requestBody" in paths["/banks/{name}/score"]["post"]
    assert set(paths["/banks/{name}/batch"]["post"]["requestBody"]["content"]) == {JSON, CSV, ARROW}


@pytest.mark.parametrize(("headers", "parts"), [([(b"content-length", b"5000")], 0), ([], 11)])
def test_a_body_past_the_limit_is_not_read_whole(headers, parts):
    received, sent = [], []

    async def receive():
        received.append(b" " * 100)
        return {"type": "http.request", "body": received[-1], "more_body": True}

    async def send(message):
        sent.append(message)

    scope = {
        "type": "http",
        "method": "POST",
        "path": BATCH,
        "query_string": b"",
        "headers": headers,
    }
    asyncio.run(create_app(banks(), max_body=1000)(scope, receive, send))
    assert (sent[0]["status"], len(received)) == (413, parts)


def keyed_client(key):
    right = ratings() > 2
    wrong = [option for option in "ABCD" if option != key]
    choices = right.apply(lambda own: own.map({True: key}).fillna(pd.Series(wrong * 100)))
    return TestClient(create_app({"mood": ogive.fit_sdt(choices, 4, key=key).bank}))


def test_only_scores_depend_on_the_key():
    def replies(client):
        refusals = [client.post(SINGLE, json={"responses": {"Q1": bad}}) for bad in ("E", 1, 9)]
        assert {reply.status_code for reply in refusals} == {422}
        pages = [client.get(path) for path in ("/banks", "/banks/mood", "/openapi.json")]
        return [reply.text for reply in refusals + pages]

    assert replies(keyed_client("B")) == replies(keyed_client("C"))


def test_a_keyed_bank_takes_choices_or_scores():
    client = keyed_client("B")
    raw = client.post(SINGLE, json={"responses": {"Q1": "b", "Q2": "A"}}).json()
    scored = client.post(SINGLE, json={"responses": {"Q1": 1, "Q2": 0}, "scored": True}).json()
    assert (raw, raw["status"]) == (scored, "ok")


def test_token():
    client = TestClient(create_app(banks(), token="secret"))
    assert client.get("/health").status_code == 200
    for header in ("", "Bearer", "Bearer secre", "Basic secret"):
        for path in ("/banks", "/openapi.json", SINGLE):
            assert client.get(path, headers={"Authorization": header}).status_code == 401
    assert client.get("/banks", headers={"Authorization": "bearer secret"}).status_code == 200


def test_without_a_token_requests_must_be_addressed_to_this_machine():
    client = TestClient(create_app(banks(), local_only=True))
    for host, status in {
        "localhost:1": 200,
        "127.0.0.1": 200,
        "[::1]:1": 200,
        "elsewhere": 403,
    }.items():
        assert client.get("/banks", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("options", "bound"),
    [
        ([], ["127.0.0.1"]),
        (["--host", "0.0.0.0"], []),
        (["--host", ""], []),
        (["--host", "0.0.0.0", "--token", ""], []),
        (["--host", "0.0.0.0", "--token", "secret"], ["0.0.0.0"]),
    ],
)
def test_other_addresses_need_a_token(tmp_path, monkeypatch, options, bound):
    hosts = []
    monkeypatch.setattr(running.uvicorn, "run", lambda app, host, **rest: hosts.append(host))
    ratings_bank().save(tmp_path / "mood.json")
    arguments = ["serve", str(tmp_path / "mood.json"), *options]
    result = CliRunner().invoke(main, arguments, env={"OGIVE_TOKEN": None})
    assert (hosts, result.exit_code) == (bound, 0 if bound else 1)


@pytest.mark.parametrize(("workers", "stop"), [(1, signal.SIGTERM), (2, signal.SIGINT)])
def test_a_real_server_finishes_a_large_batch_before_it_stops(tmp_path, workers, stop):
    ratings_bank().save(tmp_path / "mood.json")
    table = with_ids(ratings(20_000))
    with (
        serving(tmp_path / "mood.json", workers=workers) as (process, port),
        closing(HTTPConnection("127.0.0.1", port, timeout=60)) as large,
        closing(HTTPConnection("127.0.0.1", port, timeout=60)) as small,
    ):
        large.request("GET", "/health")
        assert json.load(large.getresponse()) == {"status": "ok"}
        large.request("POST", BATCH, encoded(table, CSV), {"Content-Type": CSV})
        small.request("POST", SINGLE, '{"responses": {"Q1": 2}}')
        assert json.load(small.getresponse())["n_answered"] == 1
        os.killpg(process.pid, stop)  # as a terminal or a service manager does
        scores = pd.DataFrame(decoded(large.getresponse().read(), CSV))
        assert scores.location.tolist() == ratings_bank().score(table).location.tolist()
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()


def test_the_declared_charset_is_used(client):
    headers = {"content-type": "text/csv; charset=windows-1250"}
    reply = client.post(BATCH, content="id,Q1\nŁódź,2\n".encode("cp1250"), headers=headers)
    assert "\nŁódź," in reply.content.decode()


@pytest.mark.parametrize("encoding", ["unicode_escape", "a%00"])
def test_an_unusable_encoding_is_the_callers_mistake(client, encoding):
    path, headers = f"{BATCH}?encoding={encoding}", {"content-type": CSV}
    assert client.post(path, content="id,Q1\n\\ud800,2\n", headers=headers).status_code == 422


@pytest.mark.parametrize(("bank", "answer"), [("mood", 9), ("mood", "x"), ("words", "x")])
def test_advice_names_no_option_that_the_server_lacks(client, bank, answer):
    detail = client.post(f"/banks/{bank}/score", json={"responses": {"Q1": answer}}).json()[
        "detail"
    ]
    assert "leave it out" in detail
    assert "na_codes" not in detail


def test_a_table_reply_carries_its_warning_in_a_header(client):
    body = 'Q1,"é\r\nX: y"\n1,2\n'.encode()
    reply = client.post(BATCH, content=body, headers={"content-type": CSV})
    assert "no item '\\xe9\\nX: y'" in reply.headers["ogive-warning"]
    clean = client.post(
        f"{BATCH}?ignore=age", content=b"Q1,age\n1,2\n", headers={"content-type": CSV}
    )
    assert clean.text.endswith(",1,0\n")
    assert "ogive-warning" not in clean.headers


@pytest.mark.parametrize("form", [JSON, CSV, ARROW])
def test_rows_are_limited_and_replies_join_up(client, monkeypatch, form):
    monkeypatch.setattr(scoring, "MOST_ROWS", 7)
    monkeypatch.setattr(scoring, "_JSON_ROWS", 3)
    headers = {"content-type": form, "accept": JSON}
    seven, eight = (
        client.post(BATCH, content=encoded(with_ids(ratings(count)), form), headers=headers)
        for count in (7, 8)
    )
    assert seven.json()["scores"] == records(ratings_bank().score(with_ids(ratings(7))))
    assert "over 7 rows" in eight.json()["detail"]


def test_health_needs_no_token_where_the_routes_are_mounted():
    outer = FastAPI()
    outer.mount("/scores", create_app(banks(), token="secret"))
    with TestClient(outer) as client:
        assert client.get("/scores/health").status_code == 200
        assert client.get("/scores/banks").status_code == 401
