"""`opgauge serve`, on loopback."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import openapi_spec_validator
import pytest
from browser import CHROMIUM, Browser
from client import Client
from saved_results import EXAMPLES, HOSTILE, hostile_profile

ORDER = {"operators": ["add"], "shapes": ["64"], "impls": ["native"], "max_time_s": 0.01}
PROFILE = (EXAMPLES / "profile.json").read_bytes()

pytestmark = pytest.mark.usefixtures("without_python")


@pytest.fixture
def serve(opgauge):
    started = []

    def start(*words, command=("serve", "--port=0"), **options):
        started.append(opgauge.start(*command, *words, **options))
        return Client(started[-1])

    yield start
    for process in started:
        process.kill()
        process.wait()


def held_kernel(opgauge):
    """It runs until the file `go` is there."""
    wait = 'FILE* mark = fopen("pid", "w"); fprintf(mark, "%d", getpid()); fclose(mark);'
    wait = f'if (access("go", F_OK)) {{ {wait} while (access("go", F_OK)) usleep(1000); }}'
    return "--impl=held=" + opgauge.add_kernel("held.c", then=wait)


def hold(server, opgauge):
    job = server.submit("/api/compare", ORDER | {"impls": ["held"]})
    mark = opgauge.folder / "pid"
    while not (mark.exists() and mark.read_text()):
        assert server.get(f"/api/jobs/{job}")["state"] in ("queued", "running")
        time.sleep(0.02)
    return job


def test_a_comparison_and_a_profile_give_the_programs_own_results(opgauge, serve):
    server = serve()
    job = server.submit("/api/compare", ORDER)
    assert server.wait_for(job)["message"].startswith("native is right")
    result = server.get(f"/api/jobs/{job}/result")
    assert result["cases"][0]["results"][0]["status"] == "ok"
    assert server.get("/api/runs/1")["environment"] == result["environment"]
    assert len(server.get("/api/history?op=add")["series"]) == 1
    assert server.get(f"/api/jobs/{job}/result?format=csv").startswith("op,")

    job = server.submit("/api/analyze?name=../../my%20trace.json", PROFILE)
    assert server.wait_for(job)["state"] == "done"
    result = server.get(f"/api/jobs/{job}/result")
    assert result["source"]["path"] == "my_trace.json"
    own = json.loads(opgauge.run("analyze", EXAMPLES / "profile.json", "--format=json").stdout)
    assert result["operators"] == own["operators"]

    failed = server.wait_for(server.submit("/api/analyze?name=notes.txt", b"no profile"))
    assert failed["state"] == "failed"
    assert "notes.txt" in failed["message"]
    assert server.send("GET", f"/api/jobs/{failed['id']}/result")[0] == 409


def test_every_route_of_the_openapi_document_answers(serve):
    server = serve()
    document = server.get("/openapi.json")
    openapi_spec_validator.validate(document)
    job = server.wait_for(server.submit("/api/compare", ORDER))
    assert set(document["components"]["schemas"]["Job"]["required"]) <= job.keys()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            address = path.replace("{id}", "1" if "runs" in path else job["id"])
            body = {"/api/compare": ORDER, "/api/analyze": PROFILE}.get(path)
            status = server.send(method.upper(), address, body)[0]
            assert str(status) in operation["responses"] or (method, status) == ("delete", 409)
    fields = document["components"]["schemas"]["Comparison"]["properties"]
    assert (
        f"(choices: {', '.join(fields)})"
        in server.send("POST", "/api/compare", {"x": 1})[1]["error"]
    )
    assert [server.send("GET", "/api/nothing")[0], server.send("PUT", "/api/jobs")[0]] == [404, 405]


def test_a_request_can_name_no_file_and_no_option(opgauge, serve):
    server = serve()
    for change in (
        {"impls": [opgauge.add_kernel()]},
        {"impls": ["os:system"]},
        {"impls": ["git:HEAD:kernel.c"]},
        {"operators": [str(EXAMPLES / "rmsnorm.py")]},
        {"operators": ["--config=x"]},
        {"suites": [str(EXAMPLES / "suite.csv")]},
        {"shapes": ["/x.npy"]},
        {"reference": "kernel.c"},
        {"threads": "1 --impl kernel.c"},
    ):
        status, answer = server.send("POST", "/api/compare", ORDER | change)
        assert status == 400
        assert next(iter(change)) in answer["error"]
    assert server.send("GET", "/../kernel.c")[0] == 404
    assert server.get("/api/jobs")["jobs"] == []


def test_other_sites_are_refused(serve):
    server = serve("--allow-host=bench.test")
    own = urlsplit(server.url).netloc
    for headers, status in (
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": own, "Origin": "http://other.test"}, 403),
        ({"Host": own, "Origin": "http://localhost:1"}, 403),
        ({"Host": own, "Origin": "null"}, 403),
        ({"Host": own, "Origin": f"http://{own}"}, 202),
        ({"Host": "Bench.test:80"}, 202),
    ):
        assert server.send("POST", "/api/compare", ORDER, headers)[0] == status, headers


def test_beyond_loopback_it_needs_a_token(serve):
    server = serve("--host=0.0.0.0")
    token = server.url.partition("#token=")[2]
    for shown, status in (("", 401), (token[:-1], 401), (token * 2, 401), (token, 200)):
        assert (
            server.send("GET", "/api/jobs", headers={"Authorization": f"Bearer {shown}"})[0]
            == status
        )


def test_limits_are_named_when_they_refuse(opgauge, serve):
    opgauge.write("opgauge.yaml", "report: {formats: [text]}")
    server = serve("--max-upload=1K", "--max-queue=1", held_kernel(opgauge))
    for body in (b"x" * (8 << 20), iter([b"x" * 900] * 9)):
        status, answer = server.send("POST", "/api/analyze", body)
        assert (status, "1.0 KiB" in answer["error"]) == (413, True)
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert server.send("POST", "/api/analyze", b"--x--", form)[0] == 415
    assert server.get("/api/status")["formats"] == ["text", "json", "html"]
    assert server.send("GET", "/api/history?format=csv")[0] == 400
    hold(server, opgauge)
    server.submit("/api/compare", ORDER)
    status, answer = server.send("POST", "/api/compare", ORDER)
    assert (status, "queue is full" in answer["error"]) == (429, True)


def test_jobs_wait_their_turn_and_can_be_cancelled(opgauge, serve):
    server = serve(held_kernel(opgauge))
    running = hold(server, opgauge)
    waiting, last = (server.submit("/api/compare", ORDER) for _ in range(2))
    assert [one["state"] for one in server.get("/api/jobs")["jobs"]] == [
        "queued",
        "queued",
        "running",
    ]
    for job in (waiting, running):
        assert server.send("DELETE", f"/api/jobs/{job}")[0] == 200
        assert server.wait_for(job)["state"] == "cancelled"
    assert server.wait_for(last)["state"] == "done"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_jobs_outlast_the_server_and_their_workers_do_not(opgauge, serve, how):
    server = serve(held_kernel(opgauge))
    jobs = [hold(server, opgauge), server.submit("/api/analyze", PROFILE)]
    assert "another server" in opgauge.run("serve", "--port=0", status=2).stderr
    assert "in use" in opgauge.run("serve", f"--port={urlsplit(server.url).port}", status=2).stderr
    server.process.send_signal(how)
    server.process.wait()
    worker = Path("/proc", (opgauge.folder / "pid").read_text(), "cwd")
    deadline = time.monotonic() + 30
    while worker.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    opgauge.write("go", "")
    server = serve(held_kernel(opgauge))
    assert [server.wait_for(job)["state"] for job in jobs] == ["done", "done"]


def test_fifty_clients_at_once(serve):
    server = serve()
    with ThreadPoolExecutor(50) as pool:
        jobs = list(pool.map(lambda _: server.submit("/api/analyze", PROFILE), range(50)))
    assert len(set(jobs)) == 50
    assert {server.wait_for(job)["state"] for job in jobs} == {"done"}


def test_compare_goes_on_to_serve_its_result(opgauge, serve):
    opgauge.write("opgauge.yaml", "integration: {api: {enabled: true, port: 0}}")
    race = ("compare", "add", "--shape=64", "--impl=native", "--max-time=0.01")
    server = serve("--output=result.txt", command=race)
    assert server.url.endswith("#run=1")
    assert server.get("/api/runs/1?format=text") == (opgauge.folder / "result.txt").read_text()
    opgauge.run(*race, "--no-serve")


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_in_a_browser(opgauge, serve, request):
    server = serve(held_kernel(opgauge), env={"OPGAUGE_TOKEN": "secret"})
    browser = Browser()
    request.addfinalizer(browser.close)
    browser.open(server.url + "#token=secret")

    def start(impl):
        browser.wait_for(f"!!document.querySelector('[value={impl}]')")
        browser.ask(f"""{{
            const form = document.getElementById('compare');
            form.shapes.value = '64 128';
            for (const box of form.impl) box.checked = box.value === '{impl}';
            form.querySelector('button').click();
        }}""")

    def report_has(text):
        browser.wait_for(f"document.body?.textContent.includes({json.dumps(text)})", in_frame=True)

    start("held")
    browser.wait_for("!!document.querySelector('#jobs progress')")
    browser.ask("document.querySelector('#jobs button').click()")
    browser.wait_for("!!document.querySelector('#jobs .cancelled')")
    start("native")
    report_has("native is right in")

    content = (opgauge.folder / hostile_profile(opgauge)).read_text()
    browser.ask(f"""{{
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([{json.dumps(content)}], 'trace.json'));
        document.body.dispatchEvent(new DragEvent('drop', {{dataTransfer, bubbles: true}}));
    }}""")
    report_has(HOSTILE[0])
    browser.wait_for("!!document.querySelector('canvas')", in_frame=True)
    browser.ask("document.querySelector('#history a').click()")
    report_has("native is right in")
    assert "secret" not in browser.ask("location.href")
    assert browser.errors() == []
