"""The plugin: the report, in Airflow's UI."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin


class EigenscoutPlugin(AirflowPlugin):
    """Every task loads plugins, so the view is imported only when the API server asks for it."""

    name = "eigenscout"

    @property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        from eigenscout_airflow.view.app import app
        from eigenscout_airflow.view.links import PREFIX

        return [{"name": self.name, "app": app, "url_prefix": PREFIX}]

    @property
    def external_views(self) -> list[Any]:  # type: ignore[override]
        from eigenscout_airflow.view.links import view_path

        in_the_bar = {"destination": "nav", "nav_top_level": True}
        return [{"name": "Player map", "href": view_path(framed=True), "url_route": self.name, **in_the_bar}]
