"""Two Flask applications, each on its own gateway, share a limit of three requests."""

import os

from flask import Flask
from flask_limiter import Limiter


def application(url, **options):
    app = Flask(__name__)
    Limiter(lambda: f"user {options}", app=app, default_limits=["3 per day"], storage_uri=url, **options)
    app.add_url_rule("/", "home", lambda: "hello")
    return app.test_client()


def statuses(**options):
    apps = [application(os.environ[name], **options) for name in ("GATEWAY", "OTHER_GATEWAY")]
    return [app.get("/").status_code for app in apps * 2]


def status_after_reset():
    client = application(os.environ["GATEWAY"])
    (limiter,) = client.application.extensions["limiter"]
    limiter.reset()
    return client.get("/").status_code


print("result:", statuses(), statuses(strategy="moving-window"), status_after_reset())
