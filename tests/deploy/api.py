"""As much of Airflow's REST API as the tests and the benchmark use."""

import time
from urllib.parse import quote

import httpx

PATIENCE_SECONDS = 900


def wait_for(what, found, patience=PATIENCE_SECONDS):
    """Poll `found` until it gives something."""
    deadline = time.monotonic() + patience
    while not (result := found()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {patience} s for {what}.")
        time.sleep(1)
    return result


class Api:
    def __init__(self, url, username, password):
        login = httpx.post(f"{url}/auth/token", json={"username": username, "password": password}, timeout=120)
        self.token = login.raise_for_status().json()["access_token"]
        # A connection kept alive may be closed by the server just as it is used again.
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close"}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=120)

    def call(self, method, path, body=None):
        response = self.client.request(method, f"/api/v2/{path}", json=body)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()

    def get(self, path):
        return self.call("GET", path)

    def trigger(self, dag_id, conf=None):
        """Start a run without a logical date."""
        return self.call("POST", f"dags/{dag_id}/dagRuns", {"logical_date": None, "conf": conf or {}})

    def runs(self, dag_id):
        return self.get(f"dags/{dag_id}/dagRuns?limit=100")["dag_runs"]

    def finished(self, run):
        def ended():
            now = self.get(run_path(run))
            return now if now["state"] in ("success", "failed") else None

        return wait_for(f"the run {run['dag_run_id']} to end", ended)

    def tasks(self, run):
        return self.get(f"{run_path(run)}/taskInstances?limit=100")["task_instances"]

    def events(self, asset="eigenscout_release"):
        events = self.get("assets/events?limit=100&order_by=timestamp")["asset_events"]
        return [event for event in events if event["name"] == asset]


def run_path(run):
    return f"dags/{run['dag_id']}/dagRuns/{quote(run['dag_run_id'])}"
